// A bytecode interpreter, running a program that finds the longest Collatz sequence below a limit.
//
// usage: stack_machine [limit]
// train: 8000
// time: 110000

#include <stdio.h>
#include <stdlib.h>

enum opcode { PUSH, LOAD, STORE, ADD, SUB, MUL, HALVE, AND, LESS, EQUAL, JUMP, JUMP_IF, CALL, RETURN, PRINT, HALT };

struct instruction {
    enum opcode op;
    int operand;
};

enum variable { LIMIT, START, VALUE, STEPS, BEST, BEST_START, VARIABLES };

enum label { NEXT = 2, SKIP = 12, LENGTH = 25, LOOP = 29, ODD = 45, DONE = 52 };

static const struct instruction program[] = {
    {PUSH, 1}, {STORE, START},
    [NEXT] = {CALL, LENGTH},
    {LOAD, STEPS}, {LOAD, BEST}, {LESS}, {JUMP_IF, SKIP},
    {LOAD, STEPS}, {STORE, BEST}, {LOAD, START}, {STORE, BEST_START}, {JUMP, SKIP},
    [SKIP] = {LOAD, START}, {PUSH, 1}, {ADD}, {STORE, START},
    {LOAD, START}, {LOAD, LIMIT}, {LESS}, {JUMP_IF, NEXT},
    {LOAD, BEST_START}, {PRINT}, {LOAD, BEST}, {PRINT}, {HALT},
    [LENGTH] = {LOAD, START}, {STORE, VALUE}, {PUSH, 0}, {STORE, STEPS},
    [LOOP] = {LOAD, VALUE}, {PUSH, 1}, {EQUAL}, {JUMP_IF, DONE},
    {LOAD, STEPS}, {PUSH, -1}, {SUB}, {STORE, STEPS},
    {LOAD, VALUE}, {PUSH, 1}, {AND}, {JUMP_IF, ODD},
    {LOAD, VALUE}, {HALVE}, {STORE, VALUE}, {JUMP, LOOP},
    [ODD] = {LOAD, VALUE}, {PUSH, 3}, {MUL}, {PUSH, 1}, {ADD}, {STORE, VALUE}, {JUMP, LOOP},
    [DONE] = {RETURN},
};

static long run(int length, const struct instruction code[length], long variables[VARIABLES]) {
    long stack[64], executed = 0;
    int returns[16], top = 0, depth = 0, pc = 0;
    for (;;) {
        struct instruction now = code[pc++];
        executed++;
        switch (now.op) {
        case PUSH: stack[top++] = now.operand; break;
        case LOAD: stack[top++] = variables[now.operand]; break;
        case STORE: variables[now.operand] = stack[--top]; break;
        case ADD: top--; stack[top - 1] += stack[top]; break;
        case SUB: top--; stack[top - 1] -= stack[top]; break;
        case MUL: top--; stack[top - 1] *= stack[top]; break;
        case HALVE: stack[top - 1] /= 2; break;
        case AND: top--; stack[top - 1] &= stack[top]; break;
        case LESS: top--; stack[top - 1] = stack[top - 1] < stack[top]; break;
        case EQUAL: top--; stack[top - 1] = stack[top - 1] == stack[top]; break;
        case JUMP: pc = now.operand; break;
        case JUMP_IF:
            if (stack[--top])
                pc = now.operand;
            break;
        case CALL: returns[depth++] = pc; pc = now.operand; break;
        case RETURN: pc = returns[--depth]; break;
        case PRINT: printf("%ld\n", stack[--top]); break;
        case HALT: return executed;
        }
    }
}

int main(int argc, char **argv) {
    long variables[VARIABLES] = {[LIMIT] = argc > 1 ? atol(argv[1]) : 300};
    long executed = run(sizeof program / sizeof program[0], program, variables);
    printf("%ld instructions\n", executed);
}
