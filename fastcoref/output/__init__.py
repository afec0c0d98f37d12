"""Results for programs and for people: records, the terminal and the web page."""
