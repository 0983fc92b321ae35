// Parses an integer formula into a tree, and sums its values over a grid of x and y.
//
// usage: calculator [formula [size]]
// train: (x*x+y*y)%97<40?x-y:(x+1)/(y+1) 700
// time: x%3=0?(x*y+7)%1001-y/5:(x+y)*(x-y)/(1+x%7)+(y<x?-x:2*y) 2500

#include <ctype.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Node {
    enum { NUMBER, VARIABLE, NEGATE, BINARY, CHOICE } kind;
    union {
        long number;
        int variable;
        char symbol;
    };
    struct Node *operands[3];
} Node;

static Node pool[256];
static int pool_used;
static const char *cursor;
static jmp_buf on_error;

static Node *make(Node node) {
    if (pool_used == (int)(sizeof pool / sizeof *pool))
        longjmp(on_error, 1);
    pool[pool_used] = node;
    return &pool[pool_used++];
}

static int accept(char symbol) {
    while (isspace((unsigned char)*cursor))
        cursor++;
    return *cursor == symbol && cursor++;
}

static void expect(char symbol) {
    if (!accept(symbol))
        longjmp(on_error, 1);
}

static Node *parse_choice(void);

static Node *parse_operand(void) {
    if (accept('-'))
        return make((Node){NEGATE, .operands = {parse_operand()}});
    if (accept('x') || accept('y'))
        return make((Node){VARIABLE, .variable = cursor[-1] - 'x'});
    if (isdigit((unsigned char)*cursor))
        return make((Node){NUMBER, .number = strtol(cursor, (char **)&cursor, 10)});
    expect('(');
    Node *inner = parse_choice();
    expect(')');
    return inner;
}

static Node *parse_binary(int level) {
    static const char *const symbols[] = {"<=", "+-", "*/%"};
    if (level == 3)
        return parse_operand();
    Node *left = parse_binary(level + 1);
    for (const char *symbol = symbols[level]; *symbol;) {
        if (accept(*symbol)) {
            left = make((Node){BINARY, .symbol = *symbol, .operands = {left, parse_binary(level + 1)}});
            symbol = symbols[level];
        } else {
            symbol++;
        }
    }
    return left;
}

static Node *parse_choice(void) {
    Node *condition = parse_binary(0);
    if (!accept('?'))
        return condition;
    Node *if_true = parse_choice();
    expect(':');
    return make((Node){CHOICE, .operands = {condition, if_true, parse_choice()}});
}

static long evaluate(const Node *node, const long variables[2]) {
    switch (node->kind) {
    case NUMBER: return node->number;
    case VARIABLE: return variables[node->variable];
    case NEGATE: return -evaluate(node->operands[0], variables);
    case CHOICE: return evaluate(node->operands[evaluate(node->operands[0], variables) ? 1 : 2], variables);
    case BINARY: break;
    }
    long left = evaluate(node->operands[0], variables), right = evaluate(node->operands[1], variables);
    switch (node->symbol) {
    case '+': return left + right;
    case '-': return left - right;
    case '*': return left * right;
    case '/': return right ? left / right : 0;
    case '%': return right ? left % right : 0;
    case '<': return left < right;
    default: return left == right;
    }
}

static void tabulate(const char *formula, int size) {
    cursor = formula;
    pool_used = 0;
    if (setjmp(on_error)) {
        printf("%s: cannot go on at column %td\n", formula, cursor - formula + 1);
        return;
    }
    const Node *tree = parse_choice();
    expect('\0');
    long sum = 0;
    for (long y = 0; y < size; y++)
        for (long x = 0; x < size; x++)
            sum += evaluate(tree, (long[]){x, y});
    printf("%s: %ld\n", formula, sum);
}

int main(int argc, char **argv) {
    if (argc == 1)
        tabulate("2 * (x + ) - 1", 1);
    tabulate(argc > 1 ? argv[1] : "x < y ? x * y % 7 : -(x - y) / 3", argc > 2 ? atoi(argv[2]) : 40);
}
