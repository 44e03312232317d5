<PAMDataset>
  <PAMRasterBand band="1">
    <CategoryNames>
      <Category></Category>
      <Category>forest</Category>
      <Category>urban</Category>
      <Category>water</Category>
    </CategoryNames>
  </PAMRasterBand>
</PAMDataset>
