/* Reads a frame through the API of hlac 0.1.0, in each way that the API offers, and prints a line
 * of JSON for each. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "hlac.h"

static hlac_reader reader;
static uint8_t frame[1 << 16];

static void check(hlac_error error) {
    if (error) {
        fputs(hlac_error_text(error), stderr);
        exit(1);
    }
}

static void print(const hlac_result *result) {
    printf("{\"unfamiliar\": %s, ", result->unfamiliar ? "true" : "false");
#if HLAC_MODEL_CLASSES
    printf("\"label\": \"%s\", \"margin\": %" PRId32 "}\n", hlac_names[result->label], result->margin);
#else
    printf("\"outputs\": {");
    for (int k = 0; k < HLAC_MODEL_OUTPUTS; k++) {
        hlac_value value = result->outputs[k];
        printf("%s\"%s\": {\"whole\": %" PRId64 ", \"fraction\": %" PRIu64, k ? ", " : "",
               hlac_names[k], value.whole, value.fraction);
        printf(", \"count\": %" PRId64 ", \"fixed\": %" PRId64 "}", hlac_to_count(value),
               hlac_to_fixed(value, 16));
    }
    puts("}}");
#endif
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    int32_t width = atoi(argv[1]);
    size_t size = fread(frame, 1, sizeof frame, stdin), row = (size_t)HLAC_ROW_BYTES(width);
    hlac_result result;

    check(hlac_init(&reader, width, 0));
    check(hlac_read(&reader, frame, size, (int32_t)(size / row), &result));
    print(&result);

    check(hlac_start(&reader));
    for (size_t at = 0; at < size; at += row) check(hlac_measure_rows(&reader, frame + at, row, 1));
    for (size_t at = 0; at < size; at += row) check(hlac_scan_rows(&reader, frame + at, row, 1));
    check(hlac_finish(&reader, &result));
    print(&result);

    /* The frame before was the same, and so are the levels that this one takes from it. */
    check(hlac_start(&reader));
    for (size_t at = 0; at < size; at += row) check(hlac_feed_rows(&reader, frame + at, row, 1));
    check(hlac_finish(&reader, &result));
    print(&result);

#if HLAC_MODEL_CONVEYOR
    check(hlac_start(&reader));
    for (size_t at = 0; at < size; at += row) check(hlac_belt_rows(&reader, frame + at, row, 1));
    check(hlac_belt_totals(&reader, &result));
    print(&result);
#endif
    return 0;
}
