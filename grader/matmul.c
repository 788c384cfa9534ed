// The reference that the labs on matrix products share.
#include "matmul.h"

enum { PANEL_COLUMNS = 16, LEAST_SAMPLED_ROWS = 64 };
#define PRODUCT_BUDGET 0x1p29 // multiplications: a fraction of a second
#define ELEMENT_LIMIT 0x1p28  // in one matrix

// All the rows if the budget allows. If not, the first, the last, and one at random from each band between them.
static long choose_rows(struct trial *trial, long m, double products_per_row, long *rows)
{
    long count = MIN(m, MAX(LEAST_SAMPLED_ROWS, (long)(PRODUCT_BUDGET / products_per_row)));
    for (long band = 0; band < count; band++) {
        long start = band * m / count, end = (band + 1) * m / count;
        rows[band] = start + (long)(random_bits(trial) % (uint64_t)(end - start));
    }
    rows[0] = 0;
    rows[count - 1] = m - 1;
    return count;
}

static double length_of(const float *vector, long count, long stride)
{
    double squares = 0;
    for (long i = 0; i < count; i++)
        squares += (double)vector[i * stride] * vector[i * stride];
    return sqrt(squares);
}

// A panel is a few columns of b, packed so that they stay in the cache and their sums in vector registers.
static void multiply_by_panel(const float *row, const double *panel, long k, double *out, long width)
{
    double sums[PANEL_COLUMNS] = {0};
    for (long i = 0; i < k; i++) {
#pragma GCC unroll 16
        for (int j = 0; j < PANEL_COLUMNS; j++)
            sums[j] += row[i] * panel[i * PANEL_COLUMNS + j];
    }
    memcpy(out, sums, width * sizeof *out);
}

void prepare_matmul(struct trial *trial)
{
    long m = parameter(trial, "m"), n = parameter(trial, "n"), k = parameter(trial, "k");
    if (m < 1 || n < 1 || k < 1)
        die("m, n and k must each be at least 1.");
    if ((double)m * k > ELEMENT_LIMIT || (double)k * n > ELEMENT_LIMIT || (double)m * n > ELEMENT_LIMIT)
        die("No matrix may have more than %.0f elements.", ELEMENT_LIMIT);
    const float *a = random_floats(trial, "a", m * k, -1, 1), *b = random_floats(trial, "b", k * n, -1, 1);
    struct expected c = expect_floats(trial, "c", m * n, (struct layout){.columns = n});
    // An infinite tolerance still rejects NaN, which is what an element that was never written holds.
    for (long i = 0; i < m * n; i++)
        c.tolerances[i] = INFINITY;

    long *rows = allocate(m * sizeof *rows), row_count = choose_rows(trial, m, (double)n * k, rows);
    double *row_lengths = allocate(row_count * sizeof *row_lengths);
    for (long r = 0; r < row_count; r++)
        row_lengths[r] = length_of(a + rows[r] * k, k, 1);

    double *panel = allocate(k * PANEL_COLUMNS * sizeof *panel);
    for (long left = 0; left < n; left += PANEL_COLUMNS) {
        long width = MIN(PANEL_COLUMNS, n - left);
        for (long i = 0; i < k; i++)
            for (long j = 0; j < width; j++)
                panel[i * PANEL_COLUMNS + j] = b[i * n + left + j];
        // The length of a row times that of a column bounds the sum of their products' absolute values.
        double column_shares[PANEL_COLUMNS];
        for (long j = 0; j < width; j++)
            column_shares[j] = sum_tolerance(k, length_of(b + left + j, k, n));
        for (long r = 0; r < row_count; r++) {
            long first = rows[r] * n + left;
            multiply_by_panel(a + rows[r] * k, panel, k, c.values + first, width);
            for (long j = 0; j < width; j++)
                c.tolerances[first + j] = (float)(row_lengths[r] * column_shares[j]);
        }
    }
    free(panel);
    free(row_lengths);
    free(rows);
}

struct work_needed matmul_work(const struct trial *trial, const char *region)
{
    double outputs = (double)parameter(trial, "m") * (double)parameter(trial, "n");
    return (struct work_needed){.region = region,
                                .flops = outputs * (double)parameter(trial, "k"),
                                .stored_bytes = outputs * sizeof(float),
                                .starts_on_device = true};
}
