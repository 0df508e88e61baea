// Each case faults in a child process, which has a handler of its own before it installs the VM's.
#include "os/faults.h"
#include "os/memory.h"

#include <setjmp.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum { CALLED_TWICE = 3 };

// Returns the child's wait status.
static int fault_in_child(const struct sigaction *earlier, const sigset_t *blocked) {
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        sigaction(SIGSEGV, earlier, NULL);
        sigprocmask(SIG_BLOCK, blocked, NULL);
        faults_install();
        *(volatile char *)memory_reserve(OS_PAGE_SIZE, OS_PAGE_SIZE) = 1;
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void return_once(int signal UNUSED) {
    static volatile sig_atomic_t was_called;
    if (was_called) {
        _exit(CALLED_TWICE);
    }
    was_called = true;
}

static void a_fault_that_outlasts_a_one_shot_handler_aborts_even_with_sigabrt_blocked(void **state UNUSED) {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGABRT);
    int status = fault_in_child(&(struct sigaction){.sa_handler = return_once, .sa_flags = SA_RESETHAND}, &blocked);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), SIGABRT);
}

static void exit_with_blocked_count(int signal) {
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    _exit(sigismember(&blocked, signal) + sigismember(&blocked, SIGUSR1));
}

static void an_earlier_handler_runs_with_its_own_mask(void **state UNUSED) {
#ifdef __SANITIZE_THREAD__
    skip(); // The sanitizer runs every handler with all signals blocked.
#endif
    struct sigaction earlier = {.sa_handler = exit_with_blocked_count};
    sigaddset(&earlier.sa_mask, SIGUSR1);
    assert_int_equal(WEXITSTATUS(fault_in_child(&earlier, NULL)), 2);
    earlier.sa_flags = SA_NODEFER;
    assert_int_equal(WEXITSTATUS(fault_in_child(&earlier, NULL)), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_that_outlasts_a_one_shot_handler_aborts_even_with_sigabrt_blocked),
        cmocka_unit_test(an_earlier_handler_runs_with_its_own_mask),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
