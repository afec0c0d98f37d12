"""Who is who and who says what, from a document's tokens and mentions. It knows English, and no model."""
