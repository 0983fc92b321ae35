int area(int w, int h) { return (w * (h + 1); }
