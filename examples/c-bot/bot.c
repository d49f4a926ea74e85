// Plays the empty cell nearest the centre.
#define _POSIX_C_SOURCE 200809L
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The text after a key. A bot that reads much more than this wants a JSON library.
static const char *after(const char *line, const char *key) {
    return strstr(line, key) + strlen(key);
}

int main(void) {
    char *line = NULL;
    size_t room = 0;
    if (getline(&line, &room, stdin) < 0) return 1;
    int centre = atoi(after(line, "\"size\":")) / 2;
    puts("{\"protocol\": 1}");
    fflush(stdout);

    while (getline(&line, &room, stdin) > 0) {
        const char *next = after(line, "\"legal_moves\":");
        int x, y, length, best_x = 0, best_y = 0, nearest = INT_MAX;
        for (; sscanf(next, "%*[[,]%d,%d]%n", &x, &y, &length) == 2; next += length) {
            int distance = abs(x - centre) + abs(y - centre);
            if (distance < nearest) nearest = distance, best_x = x, best_y = y;
        }
        printf("{\"move\": [%d, %d]}\n", best_x, best_y);
        fflush(stdout);
    }
    return 0;
}
