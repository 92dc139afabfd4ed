@type label_keywords(label text, keywords text[])
A label, and the words that set it apart: an element of the result of keywords_agg.

@aggregate keywords_agg label_keywords[] label:anyelement body:text options:jsonb?
For each label, the words that set its texts apart from the others, strongest first.
