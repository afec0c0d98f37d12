"""The tables of Venkateshan (2011) and of Rahman and Ng (2009), repeated."""
