// An ordered map as an AVL tree, under a random mix of insertions, removals and rank queries.
//
// usage: tree_map [operations [keys]]
// train: 300000 5000
// time: 2000000 30000

#include <stdio.h>
#include <stdlib.h>

struct node {
    struct node *child[2];
    int key, height, size;
};

static int height(const struct node *tree) { return tree ? tree->height : 0; }
static int size(const struct node *tree) { return tree ? tree->size : 0; }

static struct node *measure(struct node *tree) {
    int left = height(tree->child[0]), right = height(tree->child[1]);
    tree->height = 1 + (left > right ? left : right);
    tree->size = 1 + size(tree->child[0]) + size(tree->child[1]);
    return tree;
}

static struct node *lift(struct node *tree, int side) {
    struct node *top = tree->child[side];
    tree->child[side] = top->child[!side];
    top->child[!side] = measure(tree);
    return measure(top);
}

static struct node *balance(struct node *tree) {
    int lean = height(tree->child[1]) - height(tree->child[0]);
    if (abs(lean) < 2)
        return measure(tree);
    int side = lean > 0;
    struct node *heavy = tree->child[side];
    if (height(heavy->child[!side]) > height(heavy->child[side]))
        tree->child[side] = lift(heavy, !side);
    return lift(tree, side);
}

static struct node *insert(struct node *tree, int key) {
    if (!tree) {
        tree = malloc(sizeof *tree);
        *tree = (struct node){.key = key, .height = 1, .size = 1};
        return tree;
    }
    if (key == tree->key)
        return tree;
    int side = key > tree->key;
    tree->child[side] = insert(tree->child[side], key);
    return balance(tree);
}

static struct node *erase(struct node *tree, int key) {
    if (!tree)
        return NULL;
    if (key == tree->key) {
        struct node *next = tree->child[1];
        if (!next || !tree->child[0]) {
            struct node *only = next ? next : tree->child[0];
            free(tree);
            return only;
        }
        while (next->child[0])
            next = next->child[0];
        key = tree->key = next->key;
    }
    int side = key >= tree->key;
    tree->child[side] = erase(tree->child[side], key);
    return balance(tree);
}

static int count_below(const struct node *tree, int key) {
    int count = 0;
    while (tree) {
        if (tree->key < key) {
            count += 1 + size(tree->child[0]);
            tree = tree->child[1];
        } else {
            tree = tree->child[0];
        }
    }
    return count;
}

int main(int argc, char **argv) {
    int operations = argc > 1 ? atoi(argv[1]) : 4000, keys = argc > 2 ? atoi(argv[2]) : 500;
    struct node *tree = NULL;
    unsigned long seed = keys;
    long ranks = 0;
    for (int i = 0; i < operations; i++) {
        seed ^= seed << 13, seed ^= seed >> 7, seed ^= seed << 17;
        int key = (seed >> 8) % keys;
        switch (seed % 5) {
        case 0:
        case 1: tree = insert(tree, key); break;
        case 2: tree = erase(tree, key); break;
        default: ranks += count_below(tree, key);
        }
    }
    printf("%d keys in %d levels; the ranks add up to %ld\n", size(tree), height(tree), ranks);
    while (tree)
        tree = erase(tree, tree->key);
}
