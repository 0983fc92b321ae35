#define HALF(x) /* ½½½½½½½½ ½*/((x) / )














int half(int n) { return HALF(n); }
