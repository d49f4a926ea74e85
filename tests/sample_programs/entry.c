/* Plays the first sign. It holds as many megabytes as its argument says, and signals itself. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile sig_atomic_t signals;
static void count(int number) { signals += number == SIGUSR1; }
static void *signal_itself(void *unused) { raise(SIGUSR1); return unused; }

int main(int argc, char **argv) {
    static char line[1 << 16];
    size_t size = (size_t)atoi(argv[argc - 1]) << 20;
    char *kept = malloc(size);
    signal(SIGUSR1, count);
    fgets(line, sizeof line, stdin);
    puts("{\"protocol\": 1}");
    while (fflush(stdout) == 0 && fgets(line, sizeof line, stdin)) {
        pthread_t thread;
        memset(kept, 1, size);
        signals = 0;
        raise(SIGUSR1);
        pthread_create(&thread, NULL, signal_itself, NULL);
        pthread_join(thread, NULL);
        printf("{\"move\": %d}\n", signals >= 1 + LANDLOCK_HOLDS_SIGNALS ? kept[size - 1] : -1);
    }
}
