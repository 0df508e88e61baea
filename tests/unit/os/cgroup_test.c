#include "base/flags.h"
#include "base/text.h"
#include "os/cgroup.h"
#include "os/clock.h"
#include "os/resources.h"

#include <ftw.h>
#include <sched.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

static char *root;

static int create_root(void **state UNUSED) {
    root = mkdtemp(duplicate_string(P_tmpdir "/cortado-cgroup-XXXXXX"));
    return root == NULL;
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int type UNUSED, struct FTW *walk UNUSED) {
    return remove(path);
}

static int remove_root(void **state UNUSED) {
    int result = nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(root);
    return result;
}

static void write_file(const char *name, const char *contents) {
    SCOPED_TEXT(path);
    text_format(&path, "%s/%s", root, name);
    for (char *slash = strchr(path.bytes + strlen(root) + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path.bytes, S_IRWXU);
        *slash = '/';
    }
    FILE *file = fopen(path.bytes, "we");
    assert_non_null(file);
    fputs(contents, file);
    fclose(file);
}

static void version_2_takes_the_least_limit_among_the_ancestors(void **state UNUSED) {
    CgroupSource source = {"0::/slice/service\n", root};
    write_file("slice/cpu.max", "250000 100000\n");
    write_file("slice/service/cpu.max", "max 100000\n");
    write_file("slice/memory.max", "4096000\n");
    write_file("slice/service/memory.max", "2048000\n");
    assert_int_equal(cgroup_processor_limit(&source), 3);
    assert_int_equal(cgroup_memory_limit(&source), 2048000);
}

static void a_namespace_has_its_limits_at_the_root(void **state UNUSED) {
    CgroupSource source = {"0::/\n", root};
    write_file("cpu.max", "5000 100000\n");
    write_file("memory.max", "max\n");
    assert_int_equal(cgroup_processor_limit(&source), 1);
    assert_int_equal(cgroup_memory_limit(&source), CGROUP_UNLIMITED);
}

static void a_group_outside_the_namespace_is_not_bound_by_those_inside(void **state UNUSED) {
    write_file("memory.max", "4096000\n");
    write_file("job/memory.max", "2048000\n");
    assert_int_equal(cgroup_memory_limit(&(CgroupSource){"0::/../job\n", root}), CGROUP_UNLIMITED);
    assert_int_equal(cgroup_memory_limit(&(CgroupSource){"0::/..job\n", root}), 4096000);
}

static void version_1_wins_where_it_has_the_controller(void **state UNUSED) {
    CgroupSource source = {"5:cpuset:/other\n4:cpuacct,cpu:/docker/a:b\n3:memory:/docker/a:b\n0::/\n", root};
    write_file("cpu.max", "100000 100000\n");
    write_file("cpu/cpu.cfs_quota_us", "200000\n");
    write_file("cpu/cpu.cfs_period_us", "50000\n");
    write_file("cpu/docker/cpu.cfs_quota_us", "-1\n");
    write_file("memory/docker/a:b/memory.limit_in_bytes", "1048576\n");
    assert_int_equal(cgroup_processor_limit(&source), 4);
    assert_int_equal(cgroup_memory_limit(&source), 1048576);
}

static void a_group_inside_a_container_without_a_namespace_is_found(void **state UNUSED) {
    CgroupSource container = {"3:memory:/docker/name\n", root};
    CgroupSource inside = {"3:memory:/docker/name/slice/job\n", root};
    write_file("memory/memory.limit_in_bytes", "8000000\n");
    write_file("memory/slice/memory.limit_in_bytes", "4000000\n");
    write_file("memory/slice/job/memory.limit_in_bytes", "9223372036854771712\n");
    assert_int_equal(cgroup_memory_limit(&container), 8000000);
    assert_int_equal(cgroup_memory_limit(&inside), 4000000);
}

static void the_memory_to_size_the_heap_by_is_the_limit_if_that_is_less(void **state UNUSED) {
    CgroupSource *source = (CgroupSource *)cgroup_of_process();
    CgroupSource real = *source;
    *source = (CgroupSource){"0::/outer/inner\n", root};
    write_file("outer/inner/memory.max", "max\n");
    uint64_t machine = resources_memory_size();
    write_file("outer/memory.max", "1000000000000000\n");
    assert_int_equal(resources_memory_size(), machine);
    write_file("outer/memory.max", "8000000\n");
    assert_int_equal(resources_memory_size(), 8000000);
    flags.use_container_support = false;
    assert_int_equal(resources_memory_size(), machine);
    flags.use_container_support = true;
    *source = real;
}

static void the_processor_count_follows_the_quota(void **state UNUSED) {
    CgroupSource *source = (CgroupSource *)cgroup_of_process();
    CgroupSource real = *source;
    *source = (CgroupSource){"0::/\n", root};
    resources_forget_processor_count();
    uint32_t allowed = resources_processor_count();
    write_file("cpu.max", "50000 100000\n");
    resources_forget_processor_count();
    assert_int_equal(resources_processor_count(), 1);
    write_file("cpu.max", "1000000000 100000\n");
    resources_forget_processor_count();
    assert_int_equal(resources_processor_count(), allowed);
    *source = real;
}

static void missing_or_malformed_files_mean_no_limit(void **state UNUSED) {
    write_file("cpu.max", "100000 0\n");
    write_file("memory.max", "plenty\n");
    const char *memberships[] = {"", "nonsense", "1:cpu", "0::/", "0::/absent\n"};
    for (size_t i = 0; i < COUNT_OF(memberships); i++) {
        CgroupSource source = {memberships[i], root};
        assert_int_equal(cgroup_processor_limit(&source), CGROUP_UNLIMITED);
        assert_int_equal(cgroup_memory_limit(&source), CGROUP_UNLIMITED);
    }
}

static void the_processor_count_follows_the_affinity_mask_and_the_flag(void **state UNUSED) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    resources_forget_processor_count();
    assert_int_equal(resources_processor_count(), 1);
    flags.active_processors = 7;
    resources_forget_processor_count();
    assert_int_equal(resources_processor_count(), 7);
    flags.active_processors = 5;
    resources_forget_processor_count();
    resources_review_processor_count(NANOS_PER_SECOND - 1);
    assert_int_equal(resources_last_processor_count(), 7);
    resources_review_processor_count(NANOS_PER_SECOND);
    assert_int_equal(resources_last_processor_count(), 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(version_2_takes_the_least_limit_among_the_ancestors, create_root, remove_root),
        cmocka_unit_test_setup_teardown(a_namespace_has_its_limits_at_the_root, create_root, remove_root),
        cmocka_unit_test_setup_teardown(the_processor_count_follows_the_quota, create_root, remove_root),
        cmocka_unit_test_setup_teardown(a_group_outside_the_namespace_is_not_bound_by_those_inside, create_root,
                                        remove_root),
        cmocka_unit_test_setup_teardown(version_1_wins_where_it_has_the_controller, create_root, remove_root),
        cmocka_unit_test_setup_teardown(a_group_inside_a_container_without_a_namespace_is_found, create_root,
                                        remove_root),
        cmocka_unit_test_setup_teardown(the_memory_to_size_the_heap_by_is_the_limit_if_that_is_less, create_root,
                                        remove_root),
        cmocka_unit_test_setup_teardown(missing_or_malformed_files_mean_no_limit, create_root, remove_root),
        cmocka_unit_test(the_processor_count_follows_the_affinity_mask_and_the_flag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
