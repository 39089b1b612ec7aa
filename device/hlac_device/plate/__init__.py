"""The colour-plate reader of Chen and Hsu, in integers. `reader.PlateReader` joins the stages."""
