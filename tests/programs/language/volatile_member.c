// Each copy of a struct reads its volatile member again, so the loop sees the signal.
// out: woken
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

static struct state { int id; volatile sig_atomic_t is_ready; } shared;

static void wake(int signal) { shared.is_ready = 1; }

int main(void) {
    signal(SIGALRM, wake);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20000}, 0);
    struct state seen;
    do
        seen = shared;
    while (!seen.is_ready);
    puts("woken");
}
