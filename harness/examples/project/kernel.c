/* A kernel for int64 keys in sorted order. It sorts the keys with their positions, by a radix sort,
 * and then reads the outputs off the runs of equal keys. */
#include <stddef.h>
#include <stdint.h>
#include <uniq/plugin.h>

typedef struct {
  int64_t key;
  size_t position;
} item;

/* With its sign bit flipped, a key sorts as an unsigned number. */
static size_t digit_of(int64_t key, int shift) {
  return ((uint64_t)key ^ (UINT64_C(1) << 63)) >> shift & 255;
}

static void sort_by_digit(const item* from, item* to, size_t size, int shift) {
  size_t next[257] = {0};
  for (size_t i = 0; i < size; ++i) ++next[digit_of(from[i].key, shift) + 1];
  for (size_t digit = 1; digit < 256; ++digit) next[digit] += next[digit - 1];
  for (size_t i = 0; i < size; ++i) to[next[digit_of(from[i].key, shift)]++] = from[i];
}

static void sort_items(item* items, item* spare, size_t size) {
  for (int shift = 0; shift < 64; shift += 16) {
    sort_by_digit(items, spare, size, shift);
    sort_by_digit(spare, items, size, shift + 8);
  }
}

static size_t count_groups(const item* sorted, size_t size) {
  size_t groups = 1;
  for (size_t i = 1; i < size; ++i) groups += sorted[i].key != sorted[i - 1].key;
  return groups;
}

static const char* write_outputs(const uniq_call* call, const item* sorted, size_t groups) {
  const uniq_request* request = call->request;
  int64_t* values = call->output(call, UNIQ_VALUES, groups);
  int64_t* inverse = request->inverse ? call->output(call, UNIQ_INVERSE, request->size) : NULL;
  int64_t* counts = request->counts ? call->output(call, UNIQ_COUNTS, groups) : NULL;
  if (!values || (request->inverse && !inverse) || (request->counts && !counts)) return "no memory";

  size_t end = 0;
  for (size_t group = 0; group < groups; ++group) {
    const size_t begin = end;
    values[group] = sorted[begin].key;
    for (; end < request->size && sorted[end].key == values[group]; ++end) {
      if (inverse) inverse[sorted[end].position] = (int64_t)group;
    }
    if (counts) counts[group] = (int64_t)(end - begin);
  }
  return NULL;
}

static const char* run(const uniq_call* call, uint64_t* groups) {
  const int64_t* keys = call->keys;
  const size_t size = call->request->size;
  item* items = call->scratch(call, 2 * size * sizeof *items);
  if (!items) return "no memory";
  for (size_t i = 0; i < size; ++i) items[i] = (item){keys[i], i};
  sort_items(items, items + size, size);
  *groups = count_groups(items, size);
  return write_outputs(call, items, *groups);
}

static const char* declines(const uniq_request* request) {
  if (request->dtype != UNIQ_INT64 || request->index_bytes != 8) return "it takes only int64";
  if (request->order == UNIQ_ORDER_FIRST) return "it always sorts";
  if (request->first_index) return "it gives no first index";
  return NULL;
}

const uniq_plugin* uniq_get_plugin(void) {
  static const uniq_plugin plugin = {.version = UNIQ_PLUGIN_VERSION,
                                     .memory = UNIQ_MEMORY_HOST,
                                     .name = "my_kernel",
                                     .description = "A radix sort of keys and positions",
                                     .declines = declines,
                                     .run = run};
  return &plugin;
}
