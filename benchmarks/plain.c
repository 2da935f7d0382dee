/* The three jobs as plain C, unchecked. As a program it is the jigsaw with scanf and printf. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fill(const int *diagonal, long n, int *board) {
    memset(board, 0, (size_t)(n * n) * sizeof(int));
    for (long start = 0; start < n; start++) {
        long r = start, c = start;
        int value = board[r * n + c] = diagonal[start];
        for (int left = value - 1; left > 0; left--) {
            if (c > 0 && board[r * n + c - 1] == 0) c--;
            else r++;
            board[r * n + c] = value;
        }
    }
}

void cut(const int *weights, long rows, long cols, int *labels) {
    long long total = 0, running = 0;
    for (long i = 0; i < rows * cols; i++) total += weights[i];
    long long half = (total + 1) / 2;
    for (long r = 0; r < rows; r++)
        for (long step = 0; step < cols; step++) {
            long cell = r * cols + (r % 2 ? cols - 1 - step : step);
            labels[cell] = running < half ? 1 : 2;
            running += weights[cell];
        }
}

/* Row by row, as gridfast does it. Returns the number of columns. */
long assemble(const int (*links)[4], long pieces, int *grid) {
    int piece = 1;
    long cols = 0;
    while (links[piece - 1][0] != -1) piece = links[piece - 1][0];
    while (links[piece - 1][2] != -1) piece = links[piece - 1][2];
    for (; piece != -1; piece = links[piece - 1][3]) grid[cols++] = piece;
    for (long cell = cols; cell < pieces; cell++) grid[cell] = links[grid[cell - cols] - 1][1];
    return cols;
}

int main(void) {
    long side;
    if (scanf("%ld", &side) != 1) return 1;
    long pieces = side * side;
    int (*links)[4] = malloc((size_t)pieces * sizeof *links);
    int *grid = malloc((size_t)pieces * sizeof *grid);
    if (!links || !grid) return 1;
    for (int *link = links[0]; link < links[pieces]; link += 4)
        if (scanf("%d %d %d %d", link, link + 1, link + 2, link + 3) != 4) return 1;
    assemble((const int (*)[4])links, pieces, grid);
    for (long cell = 0; cell < pieces; cell++) printf("%d%c", grid[cell], (cell + 1) % side ? ' ' : '\n');
    return 0;
}
