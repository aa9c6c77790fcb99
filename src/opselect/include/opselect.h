/* opselect from C, C++ and Cython: docs/compiled.md is the manual.
 *
 * Add opselect.get_include() to the include path. There is nothing to link.
 *
 *     const opselect_api *api = opselect_import();
 *     opselect_selector *selector = api->open(object);
 *     ...select, and update or report, with or without the GIL...
 *     api->close(selector);
 */
#ifndef OPSELECT_H
#define OPSELECT_H

#include <Python.h>
#include <stdint.h>

/* A later version only adds functions at the end of the table, and codes at the end of theirs. */
#define OPSELECT_API_VERSION 2
#define OPSELECT_CAPSULE "opselect.compiled.api.capsule"

/* What the functions of a step return. After any code but OPSELECT_OK and OPSELECT_PYTHON_ERROR,
 * nothing has changed, and a choice that was pending still is. */
enum opselect_status {
    OPSELECT_OK = 0,
    OPSELECT_BAD_REWARD,        /* It is negative or not finite. */
    OPSELECT_BAD_COST,          /* The same. */
    OPSELECT_BAD_OBJECTIVE,     /* There are not 1 to 16 levels, or not as many as before. */
    OPSELECT_NEEDS_FITNESS,     /* The policy ranks by fitness, which only `report` gives it. */
    OPSELECT_NONE_ALLOWED,      /* The mask leaves no operator. */
    OPSELECT_UNKNOWN_CHOICE,    /* It was answered already, or is another selector's. */
    OPSELECT_UNKNOWN_PARAMETER, /* The choice's operator has no range of that name. */
    OPSELECT_NOT_A_NUMBER,      /* A Categorical's value is none, or one that a double rounds. */
    OPSELECT_BUSY,              /* Another thread's step has not ended in seconds. */
    OPSELECT_CLOSED,            /* The selector has gone back to Python. */
    OPSELECT_NO_MEMORY,
    OPSELECT_PYTHON_ERROR,      /* A watcher raised an exception, or was interrupted. */
    OPSELECT_NULL_POINTER,      /* The selector is NULL, or a pointer but `allowed` or a label. */
    OPSELECT_OTHER_GOAL,        /* `maximise` contradicts the goal that the selector was made with. */
    OPSELECT_BAD_CONTEXT,       /* It has a NaN, text that is not UTF-8, or a 33rd feature. */
    OPSELECT_OTHER_KIND         /* A feature that was a quantity has a label, or the reverse. */
};

/* A handle, which points to nothing. One that is used after `close` gives OPSELECT_CLOSED. */
typedef struct opselect_selector opselect_selector;

typedef struct opselect_choice {
    int64_t id;     /* As Choice.id, so Python can answer it after `close`. */
    int64_t index;  /* The operator's. */
    uint64_t token; /* Tells whose choice it is. */
} opselect_choice;

/* One entry of a context. Text is in UTF-8, and is needed only during the call. */
typedef struct opselect_feature {
    const char *name;
    const char *label; /* NULL for a quantity. Python's bools are the labels "True" and "False". */
    double quantity;
} opselect_feature;

typedef struct opselect_api {
    int version;

    /* These two need the GIL. In between, Python cannot use the selector. `open` returns NULL, with
     * an exception set, for what is no Selector and for one whose steps are written in Python.
     * `close` does nothing for NULL, or for a selector that is closed already. */
    opselect_selector *(*open)(PyObject *selector);
    void (*close)(opselect_selector *selector);

    /* The others do not. `allowed` is NULL, or a byte for each index, removed operators included. */
    int (*select)(opselect_selector *selector, const unsigned char *allowed, opselect_choice *choice);
    int (*update)(opselect_selector *selector, const opselect_choice *choice, double reward,
                  double cost);
    /* An objective has `levels` numbers that are compared in order, most often 1. */
    int (*report)(opselect_selector *selector, const opselect_choice *choice, const double *before,
                  const double *after, int levels, double cost, int maximise);
    int (*discard)(opselect_selector *selector, const opselect_choice *choice);
    /* The value that was drawn for a pending choice. `name` is in UTF-8. */
    int (*parameter)(opselect_selector *selector, const opselect_choice *choice, const char *name,
                     double *value);
    /* The cause of a status and its cure, as static text. */
    const char *(*message)(int status);
    /* As `report`, under the selector's own goal. `accepted` is whether the search goes on from the
     * child. With it, `before` may be 0 and `after` the change. */
    int (*report_accepted)(opselect_selector *selector, const opselect_choice *choice,
                           const double *before, const double *after, int levels, double cost,
                           int accepted);
    /* As `select`, with what is known of this step: `count` features, in any order. It takes the GIL
     * for a moment at a name or a label that is new to the selector. */
    int (*select_in_context)(opselect_selector *selector, const unsigned char *allowed,
                             const opselect_feature *context, size_t count, opselect_choice *choice);
} opselect_api;

/* The table, or NULL with an exception set. It needs the GIL, and the result is good for ever. */
static inline const opselect_api *opselect_import(void) {
    const opselect_api *api;
    PyObject *module = PyImport_ImportModule("opselect");
    if (module == NULL) return NULL;
    Py_DECREF(module);
    api = (const opselect_api *)PyCapsule_Import(OPSELECT_CAPSULE, 0);
    if (api != NULL && api->version < OPSELECT_API_VERSION) {
        PyErr_Format(PyExc_ImportError,
                     "this extension needs version %d of opselect's C interface, and the installed "
                     "one has %d: upgrade opselect", OPSELECT_API_VERSION, api->version);
        return NULL;
    }
    return api;
}

#endif
