cpdef enum:  # rows of the table of tokens
    PARAGRAPH
    DEPTH  # 0 in narration, 1 in a quotation, 2 in one within that. Marks belong to their quotation
    EDGES  # of outermost quotations so far, so odd from an opening mark up to its closing one
    ROWS
