/* A Gomocup program that takes no time: it plays the first free cell of an order that it shuffles for each game. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int size, order[400], next;
static char taken[400];

static void start(void) {
    memset(taken, 0, sizeof taken);
    for (int cell = next = 0; cell < size * size; cell++) {
        int other = rand() % (cell + 1);
        order[cell] = order[other];
        order[other] = cell;
    }
    puts("OK");
}

static void move(void) {
    while (taken[order[next]]) next++;
    taken[order[next]] = 1;
    printf("%d,%d\n", order[next] % size, order[next] / size);
}

int main(int count, char **arguments) {
    char line[256];
    int x, y;
    srand(count > 1 ? atoi(arguments[1]) : 0);
    while (fgets(line, sizeof line, stdin) && strncmp(line, "END", 3)) {
        if (sscanf(line, "TURN %d,%d", &x, &y) == 2) taken[y * size + x] = 1, move();
        else if (sscanf(line, "%d,%d", &x, &y) == 2) taken[y * size + x] = 1;
        else if (sscanf(line, "START %d", &size) == 1) start();
        else if (!strncmp(line, "DONE", 4) || !strncmp(line, "BEGIN", 5)) move();
        else if (!strncmp(line, "ABOUT", 5)) puts("name=\"instant\"");
        fflush(stdout);
    }
}
