/* The loop `reporting` of steps.py, through the C interface. */
#include <opselect.h>

int reporting(PyObject *object, const double *rows, long steps, long operators) {
    const opselect_api *api = opselect_import();
    opselect_selector *selector = api ? api->open(object) : NULL;
    opselect_choice choice;
    const double before = 0;
    int status = selector == NULL;
    for (long step = 0; step < steps && !status; step++) {
        if ((status = api->select(selector, NULL, &choice))) break;
        const double *change = rows + step * operators + choice.index;
        status = api->report_accepted(selector, &choice, &before, change, 1, 1, *change < 0);
    }
    if (selector) api->close(selector);
    return status;
}
