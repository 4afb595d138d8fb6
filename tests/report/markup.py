"""Text that would come alive in a page that did not escape it."""

MARKED_ID = "<img src=x onerror=alert(1)>\"'&amp;{{7}}<!--"
MARKED_LABEL = "</script></title><marquee>&lt;"
