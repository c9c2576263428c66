// Records as the rows of one table, for a spreadsheet or a data frame.
#ifndef LOG_CSV_H
#define LOG_CSV_H

#include "log/record.h"
#include "util/text.h"

// Neither ends its last line.
void csv_add_header(text *out);
void csv_add_record(text *out, const log_record *record); // A query has a row for each hit.

#endif
