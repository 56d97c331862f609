/* What the library says of itself, and of a simulator that it could not make. */
#include "support/node.h"

#include <stdio.h>
#include <string.h>

static void the_version_number_spells_the_version(void **state)
{
    unsigned long number = sj_version_number();
    char text[40];
    (void)state;
    snprintf(text, sizeof text, "%lu.%lu.%lu", number / 1000000, number / 1000 % 1000,
             number % 1000);
    assert_string_equal(text, sj_version());
}

static void a_simulator_that_cannot_be_made_says_why(void **state)
{
    sj_simulator *simulator;
    sj_error error = {""};
    test_heap heap;
    (void)state;
    assert_result(sj_simulator_create(NULL, NULL, &error), SJ_ERR_ARGUMENT);
    assert_string_equal(error.message, "simulator is NULL");

    heap_init(&heap);
    heap.exhausted = true;
    assert_result(sj_simulator_create(&heap.allocator, &simulator, &error), SJ_ERR_MEMORY);
    assert_string_equal(error.message, "out of memory");
    assert_null(simulator);

    heap.allocator.release = NULL;
    assert_result(sj_simulator_create(&heap.allocator, &simulator, &error), SJ_ERR_CONFIG);
    assert_non_null(strstr(error.message, "allocator"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_version_number_spells_the_version),
        cmocka_unit_test(a_simulator_that_cannot_be_made_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
