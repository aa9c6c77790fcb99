/* A small extension, as a user would write one. It is both C and C++. */
#include <opselect.h>

static const opselect_api *api;

/* descend(selector, steps): operator 1 gains its parameter "size" at every third step, and the
 * others lose. Operator 2 is hidden at odd steps. Returns the last objective, or a status's text. */
static PyObject *descend(PyObject *module, PyObject *arguments) {
    PyObject *object;
    long steps;
    int status = OPSELECT_OK;
    double value = 0;
    if (!PyArg_ParseTuple(arguments, "Ol", &object, &steps)) return NULL;
    opselect_selector *selector = api->open(object);
    if (selector == NULL) return NULL;
    Py_BEGIN_ALLOW_THREADS
    for (long step = 0; step < steps && !status; step++) {
        const unsigned char mask[] = {1, 1, 0};
        opselect_choice choice;
        double size = -1;
        status = api->select(selector, step % 2 ? mask : NULL, &choice);
        if (!status && choice.index == 1 && step % 3 == 0) {
            status = api->parameter(selector, &choice, "size", &size);
        }
        double child = value - size;
        if (!status) {
            status = api->report(selector, &choice, &value, &child, 1, 1.0, 0);
        }
        if (child < value) value = child;
    }
    Py_END_ALLOW_THREADS
    api->close(selector);
    return status ? PyUnicode_FromString(api->message(status)) : PyFloat_FromDouble(value);
}

/* report(selector, before, after, maximise, accepted): one step, by `report_accepted` unless
 * `accepted` is None. Returns None, or whether the status was OPSELECT_OTHER_GOAL and its text. */
static PyObject *report(PyObject *module, PyObject *arguments) {
    PyObject *object, *accepted;
    double before, after;
    int maximise, status;
    opselect_choice choice;
    if (!PyArg_ParseTuple(arguments, "OddpO", &object, &before, &after, &maximise, &accepted))
        return NULL;
    opselect_selector *selector = api->open(object);
    if (selector == NULL) return NULL;
    api->select(selector, NULL, &choice);
    if (accepted == Py_None) {
        status = api->report(selector, &choice, &before, &after, 1, 1, maximise);
    } else {
        int verdict = (int)PyLong_AsLong(accepted);
        status = api->report_accepted(selector, &choice, &before, &after, 1, 1, verdict);
    }
    api->close(selector);
    if (!status) Py_RETURN_NONE;
    return Py_BuildValue("is", status == OPSELECT_OTHER_GOAL, api->message(status));
}

/* informed(selector, steps): operator 2 is hidden at odd steps, and one operator gains in each
 * state. The third feature comes late. Returns the last status. */
static PyObject *informed(PyObject *module, PyObject *arguments) {
    PyObject *object;
    long steps;
    int status = OPSELECT_OK;
    if (!PyArg_ParseTuple(arguments, "Ol", &object, &steps)) return NULL;
    opselect_selector *selector = api->open(object);
    if (selector == NULL) return NULL;
    Py_BEGIN_ALLOW_THREADS
    for (long step = 0; step < steps && !status; step++) {
        const unsigned char mask[] = {1, 1, 0};
        char label[32];
        snprintf(label, sizeof label, "n\xc2\xb0 %ld", step * step % 199);
        opselect_feature context[] = {
            {"feasible", step % 3 ? "True" : "False", 0},
            {"level", NULL, (double)(step % 11)},
            {"job", label, 0},
        };
        opselect_choice choice;
        size_t count = step < 30 ? step % 3 : 3;
        status = api->select_in_context(selector, step % 2 ? mask : NULL, context, count, &choice);
        if (!status) status = api->update(selector, &choice, choice.index == (step % 3 > 0), 1);
    }
    Py_END_ALLOW_THREADS
    api->close(selector);
    return PyLong_FromLong(status);
}

static PyObject *as_list(const int *flags, size_t count) {
    PyObject *list = PyList_New(0);
    for (size_t n = 0; n < count; n++) PyList_Append(list, flags[n] ? Py_True : Py_False);
    return list;
}

/* misuse(selector): makes one choice, and returns whether each wrong call had the right status. */
static PyObject *misuse(PyObject *module, PyObject *object) {
    const unsigned char none[] = {0, 0, 0};
    double value = 0;
    opselect_choice choice, foreign;
    opselect_selector *selector = api->open(object);
    if (selector == NULL) return NULL;
    api->select(selector, NULL, &choice);
    foreign = choice;
    foreign.token += 1;
    int right[] = {
        api->select(selector, none, &foreign) == OPSELECT_NONE_ALLOWED,
        api->update(selector, &choice, -1, 1) == OPSELECT_BAD_REWARD,
        api->update(selector, &choice, NAN, 1) == OPSELECT_BAD_REWARD,
        api->update(selector, &choice, 1, INFINITY) == OPSELECT_BAD_COST,
        api->report(selector, &choice, &value, &value, 17, 1, 0) == OPSELECT_BAD_OBJECTIVE,
        api->report(selector, &choice, &value, &value, 1, -1, 0) == OPSELECT_BAD_COST,
        api->parameter(selector, &choice, "other", &value) == OPSELECT_UNKNOWN_PARAMETER,
        api->update(selector, &foreign, 1, 1) == OPSELECT_UNKNOWN_CHOICE,
        api->update(selector, &choice, 1, 1) == OPSELECT_OK,
        api->update(selector, &choice, 1, 1) == OPSELECT_UNKNOWN_CHOICE,
        api->discard(selector, &choice) == OPSELECT_UNKNOWN_CHOICE,
        strstr(api->message(OPSELECT_PYTHON_ERROR), "watcher") != NULL,
        strstr(api->message(OPSELECT_NULL_POINTER), "NULL") != NULL,
        strstr(api->message(OPSELECT_OTHER_KIND + 1), "no such") != NULL,
    };
    api->close(selector);
    return as_list(right, sizeof right / sizeof *right);
}

/* bad_contexts(selector): as misuse, for a selector that knows the quantity "x". */
static PyObject *bad_contexts(PyObject *module, PyObject *object) {
    opselect_feature nan[] = {{"new", "a", 0}, {"x", NULL, NAN}}, label = {"x", "a", 0};
    opselect_feature latin = {"new", "\xe9", 0}, nameless = {NULL, NULL, 0}, many[32];
    char names[32][2] = {{0}};
    opselect_choice choice;
    for (int n = 0; n < 32; n++) {
        names[n][0] = 'A' + n;
        many[n] = label;
        many[n].name = names[n];
    }
    opselect_selector *selector = api->open(object);
    if (selector == NULL) return NULL;
    int right[] = {
        api->select_in_context(selector, NULL, nan, 2, &choice) == OPSELECT_BAD_CONTEXT,
        api->select_in_context(selector, NULL, nan + 1, 1, &choice) == OPSELECT_BAD_CONTEXT,
        api->select_in_context(selector, NULL, many, 32, &choice) == OPSELECT_BAD_CONTEXT,
        api->select_in_context(selector, NULL, &latin, 1, &choice) == OPSELECT_BAD_CONTEXT,
        api->select_in_context(selector, NULL, &label, 1, &choice) == OPSELECT_OTHER_KIND,
        api->select_in_context(selector, NULL, &nameless, 1, &choice) == OPSELECT_NULL_POINTER,
        api->select_in_context(selector, NULL, NULL, 1, &choice) == OPSELECT_NULL_POINTER,
    };
    api->close(selector);
    return as_list(right, sizeof right / sizeof *right);
}

/* Whether each of the six steps gives this status. */
static int all_give(int status, opselect_selector *selector, opselect_choice *choice) {
    double value = 0;
    return api->select(selector, NULL, choice) == status &&
           api->update(selector, choice, 1, 1) == status &&
           api->report(selector, choice, &value, &value, 1, 1, 0) == status &&
           api->report_accepted(selector, choice, &value, &value, 1, 1, 1) == status &&
           api->discard(selector, choice) == status &&
           api->parameter(selector, choice, "size", &value) == status;
}

/* bad_pointers(selector): as misuse, for NULL and for a closed handle. The choice stays pending. */
static PyObject *bad_pointers(PyObject *module, PyObject *object) {
    double value = 0;
    opselect_choice choice;
    int refused = api->open(NULL) == NULL && PyErr_ExceptionMatches(PyExc_TypeError);
    PyErr_Clear();
    opselect_selector *closed = api->open(object), *open;
    api->select(closed, NULL, &choice);
    api->close(closed);
    /* However many are opened later, none is taken for the closed one. */
    int stays_closed = 1;
    for (int n = 0; n < 70000; n++) {
        if ((open = api->open(object)) == NULL) return NULL;
        api->close(closed);
        stays_closed &= api->discard(closed, &choice) == OPSELECT_CLOSED;
        stays_closed &= api->update(open, &choice, -1, 1) == OPSELECT_BAD_REWARD;
        api->close(open);
    }
    open = api->open(object);
    api->close(NULL);
    int right[] = {
        refused,
        stays_closed,
        all_give(OPSELECT_CLOSED, closed, &choice),
        all_give(OPSELECT_NULL_POINTER, NULL, &choice),
        all_give(OPSELECT_NULL_POINTER, open, NULL),
        api->report(open, &choice, NULL, &value, 1, 1, 0) == OPSELECT_NULL_POINTER,
        api->report(open, &choice, &value, NULL, 1, 1, 0) == OPSELECT_NULL_POINTER,
        api->parameter(open, &choice, NULL, &value) == OPSELECT_NULL_POINTER,
        api->parameter(open, &choice, "size", NULL) == OPSELECT_NULL_POINTER,
    };
    api->close(open);
    return as_list(right, sizeof right / sizeof *right);
}

/* while_open(selector, function): calls the function while the selector is lent. */
static PyObject *while_open(PyObject *module, PyObject *arguments) {
    PyObject *object, *function;
    if (!PyArg_ParseTuple(arguments, "OO", &object, &function)) return NULL;
    opselect_selector *selector = api->open(object);
    if (selector == NULL) return NULL;
    PyObject *result = PyObject_CallNoArgs(function);
    api->close(selector);
    return result;
}

/* with_lock_held(selector): another thread makes the steps while this one keeps the GIL.
 * The selector must know the quantity "x", and the label "a" of "kind". */
typedef struct { opselect_selector *selector; PyThread_type_lock done; long steps; int status; } job;

static void work(void *given) {
    job *own = (job *)given;
    for (int step = 0; step < 3000; step++) {
        opselect_choice choice;
        double before = -step, after = before - step % 2;
        opselect_feature context[] = {{"kind", "a", 0}, {"x", NULL, before}};
        api->select_in_context(own->selector, NULL, context, step % 3, &choice);
        if (step % 7) api->report(own->selector, &choice, &before, &after, 1, 1 + step % 3, 0);
    }
    PyThread_release_lock(own->done);
}

static PyObject *with_lock_held(PyObject *module, PyObject *object) {
    job own = {api->open(object), PyThread_allocate_lock()};
    if (own.selector == NULL) return NULL;
    PyThread_acquire_lock(own.done, WAIT_LOCK);
    PyThread_start_new_thread(work, &own);
    int in_time = PyThread_acquire_lock_timed(own.done, 20000000, 0) == PY_LOCK_ACQUIRED;
    if (!in_time) {
        Py_BEGIN_ALLOW_THREADS
        PyThread_acquire_lock(own.done, WAIT_LOCK);
        Py_END_ALLOW_THREADS
    }
    api->close(own.selector);
    return PyBool_FromLong(in_time);
}

static void work_until_refused(void *given) {
    job *own = (job *)given;
    opselect_choice choice;
    while (!(own->status = api->select(own->selector, NULL, &choice)) &&
           !(own->status = api->update(own->selector, &choice, 1, 1)))
        __atomic_add_fetch(&own->steps, 1, __ATOMIC_RELAXED);
    PyThread_release_lock(own->done);
}

/* close_in_mid_run(selector): closes it under another thread. Returns that thread's steps, and
 * whether its last call gave OPSELECT_CLOSED. */
static PyObject *close_in_mid_run(PyObject *module, PyObject *object) {
    job own = {api->open(object), PyThread_allocate_lock()};
    if (own.selector == NULL) return NULL;
    PyThread_acquire_lock(own.done, WAIT_LOCK);
    PyThread_start_new_thread(work_until_refused, &own);
    while (__atomic_load_n(&own.steps, __ATOMIC_RELAXED) < 100) {}
    api->close(own.selector);
    PyThread_acquire_lock(own.done, WAIT_LOCK);
    return Py_BuildValue("li", own.steps, own.status == OPSELECT_CLOSED);
}

static PyMethodDef methods[] = {
    {"descend", descend, METH_VARARGS, NULL},
    {"report", report, METH_VARARGS, NULL},
    {"informed", informed, METH_VARARGS, NULL},
    {"bad_contexts", bad_contexts, METH_O, NULL},
    {"misuse", misuse, METH_O, NULL},
    {"bad_pointers", bad_pointers, METH_O, NULL},
    {"close_in_mid_run", close_in_mid_run, METH_O, NULL},
    {"while_open", while_open, METH_VARARGS, NULL},
    {"with_lock_held", with_lock_held, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "extension", NULL, -1, methods};

PyMODINIT_FUNC PyInit_extension(void) {
    api = opselect_import();
    return api == NULL ? NULL : PyModule_Create(&definition);
}
