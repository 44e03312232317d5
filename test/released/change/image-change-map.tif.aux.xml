<PAMDataset>
  <PAMRasterBand band="1">
    <CategoryNames>
      <Category></Category>
      <Category>no change</Category>
      <Category>change</Category>
    </CategoryNames>
  </PAMRasterBand>
</PAMDataset>
