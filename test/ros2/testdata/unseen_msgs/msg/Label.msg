wstring text
wstring<=8[] words
uint8 after
