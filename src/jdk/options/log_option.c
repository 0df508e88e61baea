#include "jdk/options/log_option.h"

#include "base/log.h"
#include "base/user_files.h"
#include "jdk/options/option_sources.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// HotSpot's tags are all accepted, whether or not anything is logged under them.
static const char hotspot_tags[] =
    "add,age,alloc,annotation,arguments,attach,barrier,biasedlocking,blocks,bot,breakpoint,bytecode,cds,census,"
    "class,classhisto,cleanup,codecache,compaction,compilation,condy,constantpool,constraints,container,coops,cpu,"
    "cset,data,datacreation,dcmd,decoder,defaultmethods,director,dump,dynamic,ergo,event,exceptions,exit,"
    "fingerprint,free,freelist,gc,handshake,hashtables,heap,humongous,ihop,iklass,indy,init,inlining,install,"
    "interpreter,itables,jfr,jit,jni,jvmci,jvmti,lambda,library,liveness,load,loader,logging,malloc,map,mark,"
    "marking,membername,memops,metadata,metaspace,methodcomparator,methodhandles,mirror,mmu,module,monitorinflation,"
    "monitormismatch,nestmates,nmethod,nmt,normalize,numa,objecttagging,obsolete,oldobject,oom,oopmap,oops,"
    "oopstorage,os,owner,pagesize,parser,patch,path,perf,periodic,phases,plab,placeholders,preorder,preview,"
    "promotion,protectiondomain,ptrqueue,purge,record,redefine,ref,refine,region,reloc,remset,resolve,safepoint,"
    "sampling,scavenge,sealed,setting,smr,stackbarrier,stackmap,stacktrace,stackwalk,start,startup,startuptime,"
    "state,stats,streaming,stringdedup,stringtable,subclass,survivor,suspend,sweep,symboltable,system,table,task,"
    "thread,throttle,time,timer,tlab,tracking,trimnative,unload,unshareable,update,valuebasedclasses,verification,"
    "verify,vmmutex,vmoperation,vmthread,vtables,vtablestubs,workgang";

static const char decorator_names[LOG_DECORATOR_COUNT][20] = {
    "time,t",         "utctime,utc", "uptime,u", "timemillis,tm", "uptimemillis,um", "timenanos,tn",
    "uptimenanos,un", "hostname,hn", "pid,p",    "tid,ti",        "level,l",         "tags,tg",
};

// Whether `word` is among the comma-separated words of `list`.
static bool list_has(const char *list, const char *word) {
    size_t length = strlen(word);
    for (const char *item = list;; item++) {
        const char *end = strchrnul(item, ',');
        if ((size_t)(end - item) == length && strncasecmp(item, word, length) == 0) {
            return true;
        }
        if (*end == '\0') {
            return false;
        }
        item = end;
    }
}

static unsigned list_length(const char *list) {
    unsigned length = 1;
    for (; *list != '\0'; list++) {
        length += *list == ',';
    }
    return length;
}

// Counts in `matches` how many of the tags, joined by '+', each topic has.
static bool match_tags(char *tags, unsigned *tag_count, unsigned matches[LOG_TOPIC_COUNT]) {
    for (; tags != NULL; ++*tag_count) {
        const char *tag = strsep(&tags, "+");
        bool is_known = list_has(hotspot_tags, tag);
        for (LogTopic topic = 0; topic < LOG_TOPIC_COUNT; topic++) {
            if (list_has(log_topic_tags[topic], tag)) {
                matches[topic]++;
                is_known = true;
            }
        }
        if (!is_known) {
            return options_error("Invalid tag '%s' in log selection.", tag);
        }
    }
    return true;
}

// tag[+tag...][*][=level]. All our lines have the level "info".
static bool apply_selection(LogOutput *output, char *selection) {
    char *tags = strsep(&selection, "=");
    const char *level = selection == NULL ? "info" : selection;
    if (!list_has("off,trace,debug,info,warning,error", level)) {
        return options_error("Invalid level '%s' in log selection.", level);
    }
    size_t length = strlen(tags);
    bool is_open = length > 0 && tags[length - 1] == '*';
    tags[length - is_open] = '\0';
    bool is_all = strcasecmp(tags, "all") == 0 || (is_open && length == 1);
    unsigned tag_count = 0;
    unsigned matches[LOG_TOPIC_COUNT] = {0};
    if (!is_all && !match_tags(tags, &tag_count, matches)) {
        return false;
    }
    for (LogTopic topic = 0; topic < LOG_TOPIC_COUNT; topic++) {
        if (is_all || (matches[topic] == tag_count && (is_open || list_length(log_topic_tags[topic]) == tag_count))) {
            log_select(output, topic, list_has("trace,debug,info", level));
        }
    }
    return true;
}

static bool apply_decorators(LogOutput *output, char *names) {
    output->decorators = 0;
    while (names != NULL && strcasecmp(names, "none") != 0) {
        const char *name = strsep(&names, ",");
        LogDecorator decorator = 0;
        while (decorator < LOG_DECORATOR_COUNT && !list_has(decorator_names[decorator], name)) {
            decorator++;
        }
        if (decorator == LOG_DECORATOR_COUNT) {
            return options_error("Invalid decorator '%s'.", name);
        }
        output->decorators |= 1U << decorator;
    }
    return true;
}

static bool apply_file_options(LogOutput *output, char *settings) {
    while (settings != NULL) {
        const char *setting = strsep(&settings, ",");
        const char *count = option_after(setting, "filecount=");
        const char *size = option_after(setting, "filesize=");
        bool is_valid = count != NULL ? size_parse(count, &output->file_count) && output->file_count <= LOG_MAX_FILES
                                      : size != NULL && size_parse(size, &output->file_size);
        if (!is_valid) {
            return options_error("Invalid option '%s' for log file output.", setting);
        }
    }
    return true;
}

static void remove_quotes(char *text) {
    char *kept = text;
    for (; *text != '\0'; text++) {
        *kept = *text;
        kept += *text != '"';
    }
    *kept = '\0';
}

// HotSpot numbers its outputs, and the first two are always there.
static LogOutput *find_output(char *name) {
    if (name == NULL || strcmp(name, "stdout") == 0 || strcmp(name, "#0") == 0) {
        return log_standard_output(stdout);
    }
    if (strcmp(name, "stderr") == 0 || strcmp(name, "#1") == 0) {
        return log_standard_output(stderr);
    }
    remove_quotes(name);
    const char *pattern = option_after(name, "file=");
    SCOPED_TEXT(path);
    user_file_expand_name(&path, pattern != NULL ? pattern : name, "%Y-%m-%d_%H-%M-%S");
    return log_file_output(text_string(&path));
}

// Cuts off the text up to the next colon outside quotes. Null if that is empty.
static char *next_part(char **rest) {
    char *part = *rest;
    bool is_quoted = false;
    for (; **rest != '\0'; ++*rest) {
        is_quoted ^= **rest == '"';
        if (**rest == ':' && !is_quoted) {
            *(*rest)++ = '\0';
            break;
        }
    }
    return *part == '\0' ? NULL : part;
}

static _Noreturn void print_help(void) {
    puts("-Xlog[:[selections][:[output][:[decorators][:filecount=N,filesize=N]]]]\n"
         "A selection is tag[+tag...][*][=level]. An output is stdout, stderr or file=NAME, with %p and %t.\n"
         "These tag sets have lines, at the level info:");
    for (LogTopic topic = 0; topic < LOG_TOPIC_COUNT; topic++) {
        printf("  %s\n", log_topic_tags[topic]);
    }
    puts("Decorators, or none:");
    for (LogDecorator decorator = 0; decorator < LOG_DECORATOR_COUNT; decorator++) {
        printf("  %s\n", decorator_names[decorator]);
    }
    exit(0);
}

bool log_option_apply(const char *configuration) {
    if (strcmp(configuration, "help") == 0) {
        print_help();
    }
    if (strcmp(configuration, "disable") == 0) {
        log_disable();
        return true;
    }
    if (strcmp(configuration, "async") == 0) {
        return true;
    }
    SCOPED_ARENA(arena);
    char *rest = arena_copy_string(&arena, configuration, strlen(configuration));
    char *selections = next_part(&rest);
    LogOutput *output = find_output(next_part(&rest));
    char *decorators = next_part(&rest);
    char *settings = next_part(&rest);
    if ((decorators != NULL && !apply_decorators(output, decorators)) || !apply_file_options(output, settings)) {
        return false;
    }
    char everything[] = "all";
    selections = selections == NULL ? everything : selections;
    while (selections != NULL) {
        if (!apply_selection(output, strsep(&selections, ","))) {
            return false;
        }
    }
    return log_open(output) || options_error("Error opening log file '%s': %s", output->path, strerror(errno));
}
