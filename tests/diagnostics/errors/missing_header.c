int main(void) {
    char *text = NULL;
    printf("%s\n", text);
}
