// The -XX: flags. A new row adds the field, its default, its spelling and its help text.
// Flags are set while the options are read, before any other thread exists.
#ifndef CORTADO_BASE_FLAGS_H
#define CORTADO_BASE_FLAGS_H

#include "base/common.h"

typedef bool FlagBoolean;
typedef int64_t FlagInteger;
typedef uint64_t FlagSize; // Takes the suffixes k, m, g and t.
typedef double FlagReal;
typedef const char *FlagString;
typedef const char *FlagLines; // Each use of the flag adds a line.

// clang-format off
#define GENERAL_FLAGS(X) \
    X(Boolean, print_counters,        "PrintCounters",        false, "Print the VM's event counters at exit") \
    X(Boolean, verify_remote,         "BytecodeVerificationRemote", true,  "Verify classes outside the boot loader") \
    X(Boolean, verify_local,          "BytecodeVerificationLocal",  false, "Verify the boot loader's classes") \
    X(Boolean, direct_linkage,        "DirectLinkage",        true, \
      "Link lambdas, concatenation and records in the VM") \
    X(Boolean, enable_preview,        "EnablePreview",        false, "Accept class files with preview features") \
    X(Boolean, show_code_details,     "ShowCodeDetailsInExceptionMessages", true, "Say what was null") \
    X(Integer, max_stack_trace_depth, "MaxJavaStackTraceDepth", 1024, "Frames kept in a stack trace (0: all)") \
    X(Size,    max_metaspace_size,    "MaxMetaspaceSize",     0,     "Limit of class metadata (0: the whole space)")

#define CACHE_FLAGS(X) \
    X(Boolean, use_caches,            "UseSharedSpaces",      true, \
      "Use the boot image and the warm cache (-Xshare)") \
    X(Boolean, dump_boot_image,       "DumpSharedSpaces",     false, "Write the boot image and exit (-Xshare:dump)") \
    X(String,  extra_class_list,      "ExtraSharedClassListFile", NULL, "More classes for the boot image, one a line") \
    X(String,  loaded_class_list,     "DumpLoadedClassList",  NULL,  "Write such a list of the classes loaded, at exit") \
    X(Boolean, dump_library_code,     "DumpLibraryCode",      false, \
      "Save this run's compiled code in the boot image") \
    X(Boolean, use_warm_cache,        "WarmCache",            true,  "Keep compiled code for the next run") \
    X(Boolean, warm_cache_stress,     "WarmCacheStress",      false, "Put metadata and stubs elsewhere in each run") \
    X(String,  warm_cache_folder,     "WarmCacheDir",         NULL,  "Folder of the user's caches")

#define JDK_FLAGS(X) \
    X(Boolean, check_jni_calls,       "CheckJNICalls",        false, "Check the arguments of JNI calls (-Xcheck:jni)") \
    X(Boolean, raise_file_limit,      "MaxFDLimit",           true,  "Raise the limit of open files to its maximum") \
    X(Boolean, output_to_stderr,      "DisplayVMOutputToStderr", false, "Print dumps and notices on stderr") \
    X(Boolean, start_attach_listener, "StartAttachListener",  false, "Listen for tools before one asks") \
    X(Boolean, allow_late_agents,     "EnableDynamicAgentLoading", true, "Let tools load agents into the running VM") \
    X(Boolean, management_server,     "ManagementServer",     false, "Start the JMX agent") \
    X(Boolean, error_file_to_stderr,  "ErrorFileToStderr",    false, "Write a crash report to stderr alone") \
    X(Boolean, error_file_to_stdout,  "ErrorFileToStdout",    false, "Write a crash report to stdout alone") \
    X(Boolean, suppress_crash_report, "SuppressFatalErrorMessage", false, "Write no crash report") \
    X(Boolean, abort_after_crash,     "CreateCoredumpOnCrash", true, "End a crash by SIGABRT, and not with status 1") \
    X(Boolean, dump_shows_heap,       "PrintHeapAtSIGBREAK",  true,  "Add the heap's sizes to SIGQUIT's dump") \
    X(Boolean, dump_shows_histogram,  "PrintClassHistogram",  false, "Add a class histogram to SIGQUIT's dump") \
    X(Boolean, dump_shows_synchronizers, "PrintConcurrentLocks", false, "Add owned synchronizers to SIGQUIT's dump") \
    X(Integer, heap_dump_gzip_level,  "HeapDumpGzipLevel",    0,     "Compress the flags' heap dumps (1 to 9)") \
    X(Boolean, heap_dump_before_full, "HeapDumpBeforeFullGC", false, "Dump the live objects at each full collection") \
    X(Boolean, heap_dump_after_full,  "HeapDumpAfterFullGC",  false, "The same as -XX:+HeapDumpBeforeFullGC") \
    X(Size,    min_ram_fraction,      "MinRAMFraction",       0,     "Sets MinRAMPercentage to 100 divided by this") \
    X(Size,    initial_ram_fraction,  "InitialRAMFraction",   0,     "Sets InitialRAMPercentage likewise") \
    X(String,  compile_command_file,  "CompileCommandFile",   NULL,  "A file with a CompileCommand on each line") \
    X(Size,    max_young_size,        "MaxNewSize",           0,     "Limit of the young generation (0: none)") \
    X(Boolean, explicit_gc_is_concurrent, "ExplicitGCInvokesConcurrent", false, "Make System.gc() mark concurrently") \
    X(Boolean, pre_touch,             "AlwaysPreTouch",       false, "Touch the initial heap at the start") \
    X(Boolean, class_unloading,       "ClassUnloading",       true,  "Free unused classes (-Xnoclassgc turns it off)") \
    X(Boolean, ignore_unrecognized,   "IgnoreUnrecognizedVMOptions", false, "Skip unknown options") \
    X(Boolean, unlock_diagnostic,     "UnlockDiagnosticVMOptions", false, "Accept HotSpot's diagnostic flags") \
    X(Boolean, unlock_experimental,   "UnlockExperimentalVMOptions", false, "Accept HotSpot's experimental flags") \
    X(Boolean, print_warnings,        "PrintWarnings",        true,  "Print the VM's warnings") \
    X(Boolean, print_vm_options,      "PrintVMOptions",       false, "Print each -XX: option as it is read") \
    X(Boolean, print_changed_flags,   "PrintCommandLineFlags", false, "Print the flags that were set") \
    X(Boolean, print_final_flags,     "PrintFlagsFinal",      false, "Print all flags") \
    X(Boolean, print_gc,              "PrintGC",              false, "The same as -Xlog:gc") \
    X(Boolean, print_gc_details,      "PrintGCDetails",       false, "The same as -Xlog:gc*") \
    X(Size,    max_ram_fraction,      "MaxRAMFraction",       0,     "Sets MaxRAMPercentage to 100 divided by this") \
    X(Integer, max_direct_memory,     "MaxDirectMemorySize",  0, \
      "Limit of direct buffers (unset: that of the heap)") \
    X(Integer, auto_box_cache_max,    "AutoBoxCacheMax",      128,   "Greatest int whose box is shared") \
    X(Boolean, disable_attach,        "DisableAttachMechanism", false, "Refuse tools such as jcmd") \
    X(Boolean, use_perf_data,         "UsePerfData",          true,  "Publish the counters that jps and jstat read") \
    X(Boolean, perf_data_is_private,  "PerfDisableSharedMem", false, "The same as -XX:-UsePerfData") \
    X(Boolean, heap_dump_on_out_of_memory, "HeapDumpOnOutOfMemoryError", false, \
      "Dump the heap when it first runs out") \
    X(String,  heap_dump_path,        "HeapDumpPath",         NULL,  "The file or folder for that dump") \
    X(Boolean, exit_on_out_of_memory, "ExitOnOutOfMemoryError", false, "Exit with status 3 when memory runs out") \
    X(Boolean, crash_on_out_of_memory, "CrashOnOutOfMemoryError", false, "Abort when memory runs out") \
    X(Lines,   on_out_of_memory,      "OnOutOfMemoryError",   NULL, \
      "Shell commands to run when memory first runs out") \
    X(String,  error_file,            "ErrorFile",            NULL,  "The file for a crash report (hs_err_pid%p.log)") \
    X(Lines,   on_error,              "OnError",              NULL,  "Shell commands to run after a crash report") \
    X(Boolean, use_membar,            "UseMembar",            false, "+: FenceMode=fence, -: FenceMode=asymmetric") \
    X(Boolean, fill_stack_traces,     "StackTraceInThrowable", true, "Record a stack trace in each exception") \
    X(Boolean, omit_frequent_traces,  "OmitStackTraceInFastThrow", true, \
      "Let hot code that often fails a check throw with no trace") \
    X(Boolean, show_hidden_frames,    "ShowHiddenFrames",     false, "Keep the library's hidden frames in stack traces")

#define THREAD_FLAGS(X) \
    X(Size,    thread_stack_kib,      "ThreadStackSize",      1024,  "Stack of a thread, in KiB") \
    X(Lines,   start_recording,       "StartFlightRecording", NULL,  "Options of a flight recording to start") \
    X(String,  recorder_options,      "FlightRecorderOptions", NULL, \
      "The flight recorder's stackdepth and maxchunksize") \
    X(String,  report_path,           "Report",               NULL,  "The HTML file for a picture of the run") \
    X(String,  sync_knobs,            "SyncKnobs",            NULL,  "Settings of adaptive spinning") \
    X(Boolean, stress_inflation,      "StressInflation",      false, "Inflate and deflate monitors at many chances") \
    X(Boolean, print_monitor_statistics, "PrintMonitorStatistics", false, "Print the most contended monitors at exit") \
    X(String,  fence_mode,            "FenceMode",            NULL, \
      "Who orders transitions: auto, fence, membarrier or page") \
    X(Boolean, use_container_support, "UseContainerSupport",  true,  "Respect the cgroup's limits") \
    X(Boolean, reduce_signal_usage,   "ReduceSignalUsage",    false, "Leave HUP, INT, TERM and QUIT alone (-Xrs)") \
    X(Integer, active_processors,     "ActiveProcessorCount", -1,    "Processors to use (-1: ask the system)")

#define HEAP_FLAGS(X) \
    X(Boolean, use_g1,                "UseG1GC",              true,  "Use the G1 barrier set") \
    X(Boolean, use_serial,            "UseSerialGC",          false, "Use the card-table barrier set") \
    X(Boolean, use_parallel,          "UseParallelGC",        false, "Use the card-table barrier set") \
    X(Size,    initial_heap_size,     "InitialHeapSize",      0,     "Heap to start with (0: the least)") \
    X(Real,    initial_ram_percentage, "InitialRAMPercentage", 0.0,  "InitialHeapSize, as a share of memory") \
    X(Size,    young_size,            "NewSize",              0,     "Size of the young generation (0: adaptive)") \
    X(Size,    max_heap_size,         "MaxHeapSize",          0,     "Limit of the heap (0: from MaxRAMPercentage)") \
    X(Size,    max_ram,               "MaxRAM",               0,     "Memory to size the heap by (0: ask the system)") \
    X(Real,    min_ram_percentage,    "MinRAMPercentage",     50.0,  "Share of a small memory that the heap may take") \
    X(Real,    max_ram_percentage,    "MaxRAMPercentage",     25.0, \
      "Default limit of the heap, as a share of memory") \
    X(Integer, max_pause_millis,      "MaxGCPauseMillis",     20,    "Pause that the collector aims to stay under") \
    X(Integer, parallel_gc_threads,   "ParallelGCThreads",    0,     "Threads in a pause (0: from the processors)") \
    X(Integer, concurrent_gc_threads, "ConcGCThreads",        0,     "Threads that mark (0: from the processors)") \
    X(Integer, soft_reference_ms_per_mib, "SoftRefLRUPolicyMSPerMB", 1000, \
      "Life of an unused soft reference per free MiB") \
    X(Boolean, disable_explicit_gc,   "DisableExplicitGC",    false, "Make System.gc() do nothing") \
    X(Boolean, stress_marking,        "StressConcurrentMarking", false, "Mark and refine all the time") \
    X(Boolean, verify_heap,           "VerifyHeap",           false, "Check the heap around each pause") \
    X(Integer, stress_gc_interval,    "StressGCInterval",     0,     "Move objects at every Nth chance (0: never)")

#define INTERPRETER_FLAGS(X) \
    X(Boolean, print_interpreter,     "PrintInterpreter",     false, "Disassemble the interpreter and each stub") \
    X(Integer, use_avx,               "UseAVX",               3,     "0: SSE4.2, 1: AVX, 2: AVX2, 3: AVX-512") \
    X(String,  interpreter,           "Interpreter",          "template", \
      "Which interpreter runs: template or portable")

#define COMPILER_FLAGS(X) \
    X(Boolean, use_compiler,          "UseCompiler",          true,  "Compile hot methods (-Xint turns it off)") \
    X(Boolean, compile_everything,    "CompileEverything",    false, "Compile each method at its first call (-Xcomp)") \
    X(Integer, tiered_stop_at_level,  "TieredStopAtLevel",    4,     "0: interpret, 1 to 3: warm code only, 4: all") \
    X(Boolean, background_compilation, "BackgroundCompilation", true, "Go on running while a method is compiled") \
    X(Integer, compiler_count,        "CICompilerCount",      0,     "Most compiler threads (0: from the processors)") \
    X(Integer, warm_threshold,        "WarmThreshold",        200,   "Calls before a method is compiled") \
    X(Integer, hot_threshold,         "HotThreshold",         4000,  "Calls before a method is fully optimised") \
    X(Lines,   compile_commands,      "CompileCommand",       NULL, \
      "exclude, compileonly, inline, dontinline, print or dump, then a method") \
    X(String,  disabled_passes,       "DisablePasses",        NULL, \
      "Optimisations to leave out, by name, with commas") \
    X(Boolean, print_barriers,        "PrintBarriers",        false, "Count each compiled method's barriers") \
    X(Boolean, print_compilation,     "PrintCompilation",     false, "Print a line for each compilation and trap") \
    X(Boolean, print_inlining,        "PrintInlining",        false, "Print what is inlined, and why not") \
    X(Boolean, print_compile_times,   "CITime",               false, "Print the compiler's speed at exit") \
    X(Boolean, verify_graphs,         "VerifyGraphs",         false, "Check the compiler's graph after each pass") \
    X(Size,    reserved_code_cache_size, "ReservedCodeCacheSize", 240 * MIB, "Limit of compiled code") \
    X(Boolean, dump_perf_map_at_exit, "DumpPerfMapAtExit",    false, "Name generated code in /tmp/perf-PID.map") \
    X(Boolean, stress_deoptimization, "StressDeoptimization", false, "Leave compiled code at many chances")

#define VM_FLAGS(X) GENERAL_FLAGS(X) CACHE_FLAGS(X) JDK_FLAGS(X) THREAD_FLAGS(X) HEAP_FLAGS(X) INTERPRETER_FLAGS(X) COMPILER_FLAGS(X)
// clang-format on

#define AS_FIELD(type, field, option, initial, help) Flag##type field;
typedef struct Flags {
    VM_FLAGS(AS_FIELD)
} Flags;
#undef AS_FIELD

extern Flags flags;

typedef enum FlagType {
    FLAG_TYPE_Boolean,
    FLAG_TYPE_Integer,
    FLAG_TYPE_Size,
    FLAG_TYPE_Real,
    FLAG_TYPE_String,
    FLAG_TYPE_Lines,
} FlagType;

typedef struct FlagSpec {
    const char *name;
    const char *help;
    FlagType type;
    void *value;
} FlagSpec;

extern const FlagSpec flag_specs[];
extern const size_t flag_spec_count;

// Null if no flag has that name.
const FlagSpec *flag_find(const char *name, size_t length);

#endif
