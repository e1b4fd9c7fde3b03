bool open
float64 width
