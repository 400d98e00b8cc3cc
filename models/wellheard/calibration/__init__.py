"""Teaching the regression to agree with a school's own raters, from stored measures alone."""
