#include "jdk/options/vm_flags.h"

#include "base/arena.h"
#include "jdk/options/hotspot_flags.h"
#include "os/mutex.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FLAGS = 2048 };

// A flag gets its row when it is first named, so that a few options cost little time. Rows never move.
static Mutex table_lock;
static Arena storage;
static VmFlag table[MAX_FLAGS];
static size_t table_count;

bool size_parse(const char *text, uint64_t *size) {
    if (!isdigit((unsigned char)text[0])) {
        return false;
    }
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    static const char suffixes[] = "kKmMgGtT";
    unsigned shift = 0;
    if (*end != '\0') {
        const char *suffix = strchr(suffixes, *end);
        if (suffix == NULL || end[1] != '\0') {
            return false;
        }
        shift = 10 * (1 + (unsigned)(suffix - suffixes) / 2);
    }
    *size = number << shift;
    return errno == 0 && *size >> shift == number;
}

static bool integer_parse(const char *text, int64_t *number) {
    bool is_negative = text[0] == '-';
    uint64_t magnitude;
    if (!size_parse(text + is_negative, &magnitude) || magnitude > INT64_MAX) {
        return false;
    }
    *number = is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}

// The class library changes the process's locale, and with it the decimal point.
static locale_t plain_locale(void) {
    return newlocale(LC_ALL_MASK, "C", NULL);
}

static bool real_parse(const char *text, double *number) {
    locale_t locale = plain_locale();
    char *end;
    double parsed = strtod_l(text, &end, locale);
    freelocale(locale);
    if (end == text || *end != '\0' || !__builtin_isfinite(parsed)) {
        return false;
    }
    *number = parsed;
    return true;
}

static bool parse_value(const VmFlag *flag, const char *text) {
    uint64_t size;
    FlagString *string = flag->value;
    switch (flag->type) {
    case FLAG_TYPE_Boolean:
        if (strcmp(text, "true") != 0 && strcmp(text, "false") != 0) {
            return false;
        }
        *(FlagBoolean *)flag->value = text[0] == 't';
        return true;
    case FLAG_TYPE_Integer:
        return integer_parse(text, flag->value);
    case FLAG_TYPE_Size:
        if (!size_parse(text, &size)) {
            return false;
        }
        *(FlagSize *)flag->value = size;
        return true;
    case FLAG_TYPE_Real:
        return real_parse(text, flag->value);
    case FLAG_TYPE_Lines:
        if (*string != NULL) {
            SCOPED_TEXT(lines);
            text_format(&lines, "%s\n%s", *string, text);
            *string = duplicate_string(text_string(&lines));
            return true;
        }
        break;
    case FLAG_TYPE_String:
        break;
    }
    *string = text[0] == '\0' ? NULL : duplicate_string(text);
    return true;
}

bool vm_flag_set(VmFlag *flag, const char *text, FlagOrigin origin) {
    if (!parse_value(flag, text)) {
        return false;
    }
    flag->origin = origin;
    return true;
}

// Words end in a space, and a name ends there or at its default.
static const char *find_word(const HotSpotFlagGroup *group, const char *name) {
    size_t length = strlen(name);
    for (const char *word = strstr(group->words, name); word != NULL; word = strstr(word + 1, name)) {
        if ((word == group->words || word[-1] == ' ') && strcspn(word, "= ") == length) {
            return word;
        }
    }
    return NULL;
}

static VmFlag *add_flag(VmFlag flag) {
    VERIFY(table_count < MAX_FLAGS, "there are more flags than MAX_FLAGS");
    flag.origin = FLAG_ORIGIN_DEFAULT;
    table[table_count] = flag;
    return &table[table_count++];
}

// Our flags need no unlocking, and are manageable where HotSpot's namesake is.
static VmFlag *add_own_flag(const FlagSpec *spec) {
    VmFlag *flag = add_flag((VmFlag){.name = spec->name, .value = spec->value, .type = spec->type});
    for (size_t i = 0; i < hotspot_flag_group_count; i++) {
        const HotSpotFlagGroup *group = &hotspot_flag_groups[i];
        if (group->kind == FLAG_KIND_MANAGEABLE && find_word(group, spec->name) != NULL) {
            flag->kind = FLAG_KIND_MANAGEABLE;
        }
    }
    return flag;
}

static VmFlag *add_ignored_flag(const HotSpotFlagGroup *group, const char *word) {
    char *initial = arena_copy_string(&storage, word, strcspn(word, " "));
    VmFlag *flag = add_flag((VmFlag){.name = strsep(&initial, "="),
                                     .value = ARENA_NEW(&storage, uint64_t, 1),
                                     .type = group->type,
                                     .kind = group->kind,
                                     .is_ignored = true});
    VERIFY(initial == NULL || parse_value(flag, initial), "bad default for %s", flag->name);
    return flag;
}

// Searches the first `count` rows.
static VmFlag *find_row(size_t count, const char *name, size_t length) {
    for (VmFlag *flag = table; flag < table + count; flag++) {
        if (strncmp(flag->name, name, length) == 0 && flag->name[length] == '\0') {
            return flag;
        }
    }
    return NULL;
}

static VmFlag *add_named_flag(const char *name, size_t length) {
    const FlagSpec *spec = flag_find(name, length);
    if (spec != NULL) {
        return add_own_flag(spec);
    }
    SCOPED_TEXT(wanted);
    text_append_bytes(&wanted, name, length);
    for (size_t i = 0; i < hotspot_flag_group_count && length != 0; i++) {
        const char *word = find_word(&hotspot_flag_groups[i], text_string(&wanted));
        if (word != NULL) {
            return add_ignored_flag(&hotspot_flag_groups[i], word);
        }
    }
    return NULL;
}

VmFlag *vm_flag_find(const char *name, size_t length) {
    mutex_lock(&table_lock);
    VmFlag *flag = find_row(table_count, name, length);
    flag = flag != NULL ? flag : add_named_flag(name, length);
    mutex_unlock(&table_lock);
    return flag;
}

static void add_remaining_flags(void) {
    for (const FlagSpec *spec = flag_specs; spec < flag_specs + flag_spec_count; spec++) {
        vm_flag_named(spec->name);
    }
    mutex_lock(&table_lock);
    size_t known_count = table_count;
    for (const HotSpotFlagGroup *group = hotspot_flag_groups; group < hotspot_flag_groups + hotspot_flag_group_count;
         group++) {
        for (const char *word = group->words; *word != '\0'; word += strcspn(word, " ") + 1) {
            if (find_row(known_count, word, strcspn(word, "= ")) == NULL) {
                add_ignored_flag(group, word);
            }
        }
    }
    mutex_unlock(&table_lock);
}

VmFlag *vm_flags_all(size_t *count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_remaining_flags);
    *count = table_count;
    return table;
}

static int compare_flags(const void *first, const void *second) {
    return strcmp(((const VmFlag *)first)->name, ((const VmFlag *)second)->name);
}

static const VmFlag *sorted_flags(Arena *arena, size_t *count) {
    const VmFlag *all = vm_flags_all(count);
    VmFlag *sorted = memcpy(ARENA_NEW(arena, VmFlag, *count), all, *count * sizeof(VmFlag));
    qsort(sorted, *count, sizeof(VmFlag), compare_flags);
    return sorted;
}

bool vm_flag_is_unlocked(const VmFlag *flag) {
    return (flag->kind != FLAG_KIND_DIAGNOSTIC || flags.unlock_diagnostic) &&
           (flag->kind != FLAG_KIND_EXPERIMENTAL || flags.unlock_experimental);
}

VmFlag *vm_flag_named(const char *name) {
    VmFlag *flag = vm_flag_find(name, strlen(name));
    VERIFY(flag != NULL, "there is no flag %s", name);
    return flag;
}

static void append_real(double number, Text *out) {
    locale_t locale = plain_locale();
    locale_t previous = uselocale(locale);
    text_format(out, "%f", number);
    uselocale(previous);
    freelocale(locale);
}

static void append_value(const VmFlag *flag, Text *out) {
    switch (flag->type) {
    case FLAG_TYPE_Boolean:
        text_append(out, *(FlagBoolean *)flag->value ? "true" : "false");
        break;
    case FLAG_TYPE_Integer:
        text_format(out, "%" PRId64, *(FlagInteger *)flag->value);
        break;
    case FLAG_TYPE_Size:
        text_format(out, "%" PRIu64, *(FlagSize *)flag->value);
        break;
    case FLAG_TYPE_Real:
        append_real(*(FlagReal *)flag->value, out);
        break;
    case FLAG_TYPE_String:
    case FLAG_TYPE_Lines:
        text_append(out, *(FlagString *)flag->value == NULL ? "" : *(FlagString *)flag->value);
        break;
    }
}

void vm_flag_append_option(const VmFlag *flag, Text *out) {
    if (flag->type == FLAG_TYPE_Boolean) {
        text_format(out, "-XX:%c%s", *(FlagBoolean *)flag->value ? '+' : '-', flag->name);
    } else {
        text_format(out, "-XX:%s=", flag->name);
        append_value(flag, out);
    }
}

// Scripts read the heap's limit and the collector from this line.
static bool is_chosen_by_vm(const VmFlag *flag) {
    bool is_collector = flag->value == &flags.use_g1 || flag->value == &flags.use_serial;
    return flag->value == &flags.max_heap_size || (is_collector && *(const FlagBoolean *)flag->value);
}

void vm_flags_append_changed(Text *out) {
    SCOPED_ARENA(arena);
    size_t count;
    const VmFlag *all = sorted_flags(&arena, &count);
    for (size_t i = 0; i < count; i++) {
        if (all[i].origin != FLAG_ORIGIN_DEFAULT || is_chosen_by_vm(&all[i])) {
            vm_flag_append_option(&all[i], out);
            text_append(out, " ");
        }
    }
    text_append(out, "\n");
}

static void append_row(const VmFlag *flag, Text *out) {
    static const char *const types[] = {"bool", "intx", "size_t", "double", "ccstr", "ccstrlist"};
    static const char *const kinds[] = {"product", "manageable", "diagnostic", "experimental"};
    static const char *const origins[] = {"default",     "command line", "management", "environment",
                                          "config file", "ergonomic",    "attach"};
    SCOPED_TEXT(value);
    SCOPED_TEXT(kind);
    append_value(flag, &value);
    text_format(&kind, "{%s%s}", flag->is_ignored ? "ignored " : "", kinds[flag->kind]);
    text_format(out, "%9s %-40s = %-30s %20s {%s}\n", types[flag->type], flag->name, text_string(&value),
                text_string(&kind), origins[flag->origin - FLAG_ORIGIN_DEFAULT]);
}

void vm_flags_append_table(Text *out) {
    SCOPED_ARENA(arena);
    size_t count;
    const VmFlag *all = sorted_flags(&arena, &count);
    text_append(out, "[Global flags]\n");
    for (size_t i = 0; i < count; i++) {
        if (vm_flag_is_unlocked(&all[i])) {
            append_row(&all[i], out);
        }
    }
}
