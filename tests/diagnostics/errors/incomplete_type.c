struct handle;
struct node { struct node next; };
struct handle *advance(struct handle *h) {
    struct handle copy;
    h->count = sizeof *h;
    return h + 1;
}
