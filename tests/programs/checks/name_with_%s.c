/* The name of the file is part of the reporter's format, and must stay text there. */
int main(int argc, char **argv) {
    return 1 % (argc - 1); // trap: division by zero
}
