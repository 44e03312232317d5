"""Features from a pretrained network, which tell land cover apart by its shapes."""
