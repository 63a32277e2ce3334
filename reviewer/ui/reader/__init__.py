"""One note on the whole screen, with a cursor that moves claim by claim."""
