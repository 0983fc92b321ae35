int is_help(const char *argument) { return argument == "--help"; }
