# Where our results differ from Hop's, by subject: the source of the manual's page and of `check --departures`.
# After a change: python -m engine.analysis.departures > docs/departures.md
#
# A departure touches a step whose plugin id is in `transforms` or `actions`, or that has a filled option which
# `refers_to` one of `options`. With `databases`, the step's connection must also be of one of those types.
# The first subject is printed as prose, so write it in whole sentences.

The ones that most projects meet:
  - where: Text that does not fit its mask
    hop: >-
      It is read as far as it makes sense, so `1,5` under a mask with a grouping comma becomes 15, and `24` under `yyyy`
      becomes the year 24.
    ours: >-
      It is an error for that row. If your files have decimal commas, set the field's decimal and grouping symbols, or
      give the project its locale.
    transforms: [CSVInput, TextFileInput, TextFileInput2, ExcelInput, JsonInput, getXMLData, SelectValues, Calculator,
      FieldSplitter, RegexEval, DataGrid, RowGenerator, Constant]
  - where: A text file in another encoding than the declared one
    hop: Bytes that do not fit are read as U+FFFD, and a character that the encoding lacks is written as `?`.
    ours: >-
      Both are errors that name the line or the character. A blank encoding means UTF-8, so declare `windows-1252` for a
      file that was saved on Windows in that encoding.
    transforms: [CSVInput, TextFileInput, TextFileInput2, TextFileOutput]
  - where: A CSV file that does not fit its fields
    hop: >-
      In CSV file input, a short row swallows the next one, an unclosed quote swallows the rest of the file, and a title
      row or another separator gives garbage or nulls. In both readers, a row with more filled fields than the header
      has its values shifted and its last ones dropped.
    ours: >-
      A short row gets nulls. The other cases are errors that name the line and the likely cause. A row may have any
      length only if the separator has several signs.
    transforms: [CSVInput, TextFileInput, TextFileInput2]
  - where: Long or awkward values in Text file output
    hop: >-
      Text is cut to a length that its field got further upstream. Line breaks, and numbers that hold the separator, are
      not quoted.
    ours: >-
      Only a length that is set on the output field cuts the text, and any length still pads it. Those values are
      quoted, where an enclosure is set and the enclosure fix is not disabled.
    transforms: [TextFileOutput]
  - where: Decimals in Calculator
    hop: >-
      An Integer rounds the second operand, so 3 × 2.5 is 9. BigNumbers are rounded to the operands' digits, so 0.1 ×
      0.2 is 0.
    ours: >-
      3 × 2.5 is 7.5, which then takes the declared result type. BigNumbers are exact, and are divided to at least 34
      digits. An Integer divided by an Integer is still a whole number.
    transforms: [Calculator]
  - where: A merge join of rows that are not sorted
    hop: Matches are dropped without a word.
    ours: >-
      You get the true join, and so perhaps more rows. They come in the first input's order, or the second's for RIGHT
      OUTER. Sorted inputs give the same rows in the same order as in Hop.
    transforms: [MergeJoin, MultiwayMergeJoin]
  - where: A database lookup with a cache
    hop: >-
      The cache can change the answer. "Load all data" ignores ORDER BY and matches null keys, and a cached dimension
      row loses its date range. "Not found" is cached even if the pipeline inserts that row later.
    ours: >-
      You get the answer that the database gave when the row was read. A key that was not found is asked for again if
      the pipeline writes that table.
    transforms: [DBLookup, DBJoin, DimensionLookup]
  - where: A variable that is not set
    hop: >-
      Its name is used as it stands, so a folder called `${OUT_DIR}` is made, or `${DB_PASSWORD}` is sent as a password.
    ours: >-
      The run fails and names the variable, if it is in a database connection, a password, or a path that is written,
      moved or deleted.
    options: [path, rdbms]
  - where: Set variables with the JVM scope
    hop: The variable stays set for later runs in the same JVM, such as on a Hop Server.
    ours: It lasts until its job ends. Pass a value to another job as a parameter, or through a file or a table.
    transforms: [SetVariable]
    actions: [SET_VARIABLES]
  - where: A run configuration that the project does not define
    hop: The run fails.
    ours: >-
      `local` always exists, and a project that defines none runs locally under any name. Only the service's own
      launches and schedules refuse a name that the project lacks.
    transforms: [PipelineExecutor, WorkflowExecutor]
    actions: [PIPELINE, WORKFLOW, Repeat]

Any run:
  - where: A stream that splits and rejoins
    hop: Can hang once the buffers fill
    ours: Finishes
  - where: An option that is not known
    hop: Ignored without a word
    ours: Ignored, with a warning from `check` and in the log
  - where: Pause
    hop: Holds pipelines only
    ours: Also holds a workflow, between actions
  - where: A pipeline that is stopped from outside
    hop: Its status is Finished
    ours: Its status is Stopped. A pipeline log still gets Hop's word
  - where: A parent project that is not listed
    hop: Passed over
    ours: The run fails, unless it is `default`
  - where: A missing environment file, or metadata folder other than `metadata`
    hop: Passed over
    ours: The run fails
  - where: Rows that take an error hop
    hop: Each is logged
    ours: The first 1,000 of a transform copy are logged, or all at the level Detailed. The error hop gets them all
  - where: The text of an error, also in an error hop's description field
    hop: Java's, over several lines
    ours: Our own, on one line
  - where: Pipeline variable resolver
    hop: A pipeline that fails gives empty text
    ours: An error
  - where: Hops to two transforms that are partitioned on different fields
    hop: Both get their rows by the first one's field
    ours: Each by its own
  - where: Hops to transforms with different partition schemas, or with and without one
    hop: The pipeline fails
    ours: Each gets its rows
  - where: Vault and OpenBao resolvers, a secret or a key that cannot be had
    hop: The reference stays as it is written, or gives empty text
    ours: An error
  - where: Vault and OpenBao resolvers, a path prefix that ends in `/data`
    hop: No slash follows it, though the manual shows one
    ours: A slash follows it
  - where: Vault and OpenBao resolvers, no address or no token
    hop: Takes `VAULT_ADDR` or `VAULT_TOKEN` from the environment, or `~/.vault-token`
    ours: An error
  - where: Variable resolvers, a key into an answer that is no JSON
    hop: The whole answer, and the answer in the log
    ours: An error

Called files, workflows and the flow of rows:
  - where: A called file's parameter with a default, when parameters are not passed or its field is empty
    hop: Hop 2.19 gives it the caller's variable of that name
    ours: It gets its default, as in later versions of Hop
    options: [definition]
  - where: Copy rows to result that gets no row
    hop: The next action gets an earlier pipeline's rows
    ours: It gets none. Repeat still adds its last rows to the earlier ones
    transforms: [RowsToResult]
  - where: A called file that needs Java
    hop: Runs
    ours: The caller is refused before it starts, so that no run is left half done
    options: [definition]
  - where: Pipeline executor, the result field of a pipeline that ended with errors
    hop: '`Y`'
    ours: '`N`'
    transforms: [PipelineExecutor]
  - where: Pipeline executor, parameters
    hop: >-
      In a group that is not full, a null shifts later fields into the wrong parameter. Grouped by time, the next
      group's row is used
    ours: The group's last row
    transforms: [PipelineExecutor]
  - where: Pipeline executor, `variablemapping` tags
    hop: Ignored
    ours: Read as parameters
    transforms: [PipelineExecutor]
  - where: Executors, grouping by field
    hop: Rows with a null key join the next group
    ours: They are a group of their own
    transforms: [PipelineExecutor, WorkflowExecutor]
  - where: Executors, file name in a field
    hop: Unless grouped by size, waiting rows run against the next file
    ours: The group ends where the name changes
    transforms: [PipelineExecutor, WorkflowExecutor]
  - where: Workflow action, for each row
    hop: An empty parameter keeps the previous row's value
    ours: Its default
    actions: [WORKFLOW]
  - where: Repeat of a workflow
    hop: Defaults of its parameters are not applied
    ours: Applied
    actions: [Repeat]
  - where: Join
    hop: Hangs if an action before it never runs
    ours: Fails, and names the action
    actions: [JOIN]
  - where: Simple evaluation, date in a list
    hop: Compares with the first item only
    ours: With each item
    actions: [SIMPLE_EVAL]
  - where: Simple evaluation
    hop: Compares numbers as doubles, and reads month 25 as a month two years on
    ours: Compares every digit, and month 25 is an error
    actions: [SIMPLE_EVAL]
  - where: Add sequence, Add value fields changing sequence
    hop: Wrap past the range of an Integer
    ours: An error
    transforms: [Sequence, FieldsChangeSequence]
  - where: Text that is no number in a time, size, count, seed, position or length
    hop: Counts as 0, 1 or none
    ours: An error that names the option
    transforms: [PipelineExecutor, WorkflowExecutor, FieldsChangeSequence, RandomValue, CloneRow, StringCut,
      StringOperations]
    actions: [DELAY, WAIT_FOR_FILE, WAIT_FOR_SQL, EVAL_TABLE_CONTENT]
  - where: Data set output
    hop: A Number without a mask is saved with one decimal
    ours: With the default Number mask
    transforms: [DataSetOutput]
  - where: A data set's row with more values than its header and its fields
    hop: The last are dropped
    ours: An error that names the row
    transforms: [DataSetInput, ExecuteTests]
    actions: [RunPipelineTests]
  - where: Pipeline probe
    hop: The probed pipeline does not wait for it, so its rows can be lost when the process ends
    ours: It waits
    transforms: [PipelineDataProbe]
  - where: Pipeline action and executor, a listed value that names its own variable, such as `A=${A}/x`
    hop: Grows with each row
    ours: The same for each row
    transforms: [PipelineExecutor]
    actions: [PIPELINE]
  - where: 'Filter rows, Join rows: an unknown function'
    hop: Taken for `=` without a word
    ours: Refused by name
    transforms: [FilterRows, JoinRows]
  - where: Filter rows to a partitioned transform
    hop: Every row goes to the first partition
    ours: Rows go to their partition
    transforms: [FilterRows]
  - where: Execute unit tests
    hop: >-
      A row for each value that differs. A pipeline that fails gives a row without the test's name, and one that says it
      passed
    ours: One row for each golden data set, or one for the failure
    transforms: [ExecuteTests]
  - where: Columns exist in a table, with no column listed
    hop: Succeeds though the table is missing
    ours: Fails
    actions: [COLUMNS_EXIST]

Values and fields:
  - where: Integer arithmetic, and conversions out of range
    hop: The value wraps around, or is clamped
    ours: An error for that row
    transforms: [Calculator, SelectValues]
  - where: >-
      Between text and bytes, also in scripts and in Calculator's hexadecimal, URL and Base64 functions: what does not
      fit the encoding
    hop: Becomes `?`, U+FFFD or null, or is lost
    ours: An error for that row
    transforms: [Calculator, SelectValues, ScriptValueMod, Janino, JavaFilter]
    actions: [EVAL]
  - where: A number that is converted to a Timestamp
    hop: Loses its milliseconds
    ours: Keeps them
    transforms: [Calculator, SelectValues]
  - where: A text that is cut through an emoji, also in a script
    hop: Leaves `?`
    ours: Leaves the character out
    transforms: [StringCut, ScriptValueMod, Formula, Janino, TextFileOutput]
  - where: 'Add constants, a Stream lookup''s default: the Booleans `yes` and `1`'
    hop: 'False'
    ours: True, as everywhere else
    transforms: [Constant, StreamLookup]
  - where: Calculator, ROUND, CEIL, FLOOR and ABS of a BigNumber; ABS of a large Integer
    hop: Go through a double and lose digits
    ours: Exact
    transforms: [Calculator]
  - where: Calculator, SQRT(A×A + B×B) of Integers
    hop: Computes A×A + B/B
    ours: What its name says
    transforms: [Calculator]
  - where: Calculator, ADD_DAYS, ADD_MONTHS and the like, and SUBSTITUTE_VARIABLE, on null
    hop: Crash
    ours: 'Null'
    transforms: [Calculator]
  - where: Calculator, working days across a midnight clock change
    hop: May miss the last day
    ours: Counts it
    transforms: [Calculator]
  - where: Calculator, URL_DECODE of text that is not ASCII
    hop: Turns those letters into `?`
    ours: Keeps them
    transforms: [Calculator]
  - where: Calculator, CDATA around text that holds `]]>`
    hop: The text ends its own section
    ours: Split over two sections
    transforms: [Calculator]
  - where: Calculator, checksum of a file that cannot be read
    hop: 0 or null, without a word
    ours: An error
    transforms: [Calculator]
  - where: Select values, an unknown time zone
    hop: GMT, without a word
    ours: An error that names it
    transforms: [SelectValues]
  - where: Select values, the type `-`
    hop: The field loses its type, and writers crash
    ours: The type stays
    transforms: [SelectValues]
  - where: Select values, Metadata tab, a new name that is taken and no new type
    hop: Two fields of one name
    ours: The later one gets a suffix
    transforms: [SelectValues]
  - where: Select values, a lazily read date, or such a field that keeps its type on the Metadata tab
    hop: Text such as `[B@1b6d3586`, or a crash
    ours: Its value
    transforms: [SelectValues]
  - where: >-
      Value mapper, in place, with a target type that the field cannot hold; If null, Null if and Value mapper on lazily
      read fields
    hop: Crash, or no rows
    ours: The mapped values
    transforms: [ValueMapper, IfNull, NullIf]
  - where: Value mapper, BigNumber keys
    hop: 1.5 does not match 1.50
    ours: They match
    transforms: [ValueMapper]
  - where: Value mapper, a mapping saved without a source value
    hop: Matches null only, against its manual
    ours: Matches empty text too
    transforms: [ValueMapper]
  - where: If null, a rejected row
    hop: Arrives with its earlier fields already filled
    ours: Arrives unchanged
    transforms: [IfNull]
  - where: Number range, a missing input field
    hop: Logs an error, drops every row and succeeds
    ours: Fails
    transforms: [NumberRange]
  - where: Credit card validator, fewer than four digits
    hop: Crashes
    ours: Not valid
    transforms: [CreditCardValidator]
  - where: Add a checksum, no fields listed
    hop: Can crash
    ours: Takes every field
    transforms: [CheckSum]
  - where: Data validator, bounds or allowed values without a data type
    hop: Fails at the start
    ours: They are text
    transforms: [Validator]
  - where: Get system info, the previous result's exit status
    hop: Crashes a writer further on
    ours: The number
    transforms: [SystemInfo]
  - where: Metadata structure of stream, a column name left empty
    hop: A field without a name
    ours: The default name
    transforms: [TransformMetaStructure]

Sorting, grouping and joining:
  - where: Merge rows (diff)
    hop: Flags one key both deleted and new when an input is not sorted
    ours: The true difference, in the compare input's order, deleted rows last
    transforms: [MergeRows]
  - where: The merge joins and Merge rows, an input that never ends and is not sorted
    hop: Matches are dropped
    ours: An error that names the row
    transforms: [MergeJoin, MultiwayMergeJoin, MergeRows]
  - where: Stream lookup, a default that does not fit its type
    hop: 'Null'
    ours: An error. Dates that start with the year are read
    transforms: [StreamLookup]
  - where: Sort rows
    hop: Reorders ties once it spills to disk, and fails if the sort folder is missing
    ours: Keeps the order of ties, and falls back to the system's temporary folder
    transforms: [SortRows]
  - where: Filter rows, Memory group by
    hop: After a descending sort, `<` and `>`, and minimum and maximum, change places
    ours: They keep their meaning
    transforms: [FilterRows, MemoryGroupBy]
  - where: Group by, Memory group by, Row denormaliser
    hop: An Integer sum wraps around, and a BigNumber average is rounded to its operands' digits
    ours: The sum is an error, and the average has at least 34 digits
    transforms: [GroupBy, MemoryGroupBy, Denormaliser]
  - where: Memory group by, Stream lookup, Switch / case, Unique rows (HashSet)
    hop: The BigNumbers 1.5 and 1.50 are different keys
    ours: The same key
    transforms: [MemoryGroupBy, StreamLookup, SwitchCase, UniqueRowsByHashSet]
  - where: Group by, Memory group by
    hop: Crash on a null in a standard deviation (in memory), or on a nearest-rank percentile of only nulls
    ours: The deviation skips nulls, and the percentile is null
    transforms: [GroupBy, MemoryGroupBy]
  - where: Unique rows (HashSet)
    hop: Without "compare using stored row values", drops different rows that have the same hash
    ours: Always compares the values
    transforms: [UniqueRowsByHashSet]
  - where: Row normaliser
    hop: >-
      Fills the new fields by position, so values land in the wrong one when a type lists them in another order or lacks
      one
    ours: By the new field's name
    transforms: [Normaliser]
  - where: Row normaliser, sources of different types
    hop: Converts nothing, so a later transform can fail
    ours: Converted to the first one's type, or an error if that changes the value
    transforms: [Normaliser]
  - where: Sorted merge, Sorted schema merge
    hop: Ignore "ascending", or reverse it after a descending Sort rows
    ours: Merge descending inputs downwards
    transforms: [SortedMerge, SortedSchemaMerge]
  - where: Sorted schema merge
    hop: Leaves out the fields of an input that has no rows
    ours: They come last, and are null
    transforms: [SortedSchemaMerge]
  - where: Sample rows
    hop: Skips a range that has a space in it or makes no sense
    ours: Allows spaces; anything else is an error that names it
    transforms: [SampleRows]
  - where: Join rows
    hop: A condition on a field that does not exist is false
    ours: An error that names the field
    transforms: [JoinRows]
  - where: Closure generator, "Root is zero" with Number or BigNumber ids
    hop: Ignored, against its manual
    ours: Zero is the root
    transforms: [ClosureGenerator]
  - where: Closure generator, a child with two parents
    hop: Keeps the last
    ours: An error that names the child
    transforms: [ClosureGenerator]
  - where: 'Closure generator, Fuzzy match, Sorted schema merge: lazily read fields'
    hop: The run fails
    ours: They work as other fields do
    transforms: [ClosureGenerator, FuzzyMatch, SortedSchemaMerge]
  - where: Fuzzy match, a returned field that the main stream also has
    hop: Later returned values land in the wrong fields
    ours: Each in its own field
    transforms: [FuzzyMatch]

Text and expressions:
  - where: Replace in string, plain text
    hop: '`$1` crashes, and `$0` inserts the match'
    ours: The literal text
    transforms: [ReplaceString]
  - where: Split fields
    hop: An enclosure that is never closed drops the rest of the text
    ours: The rest is the last part
    transforms: [FieldSplitter]
  - where: Token replacement
    hop: An empty value at the start of a template, or two in a row, cuts off the rest
    ours: The whole text
    transforms: [TokenReplacementPlugin]
  - where: Token replacement
    hop: >-
      Takes a dot in a folder's name for the start of the extension, and garbles an input file in another encoding
    ours: Only the file's own extension counts, and such a file is an error
    transforms: [TokenReplacementPlugin]
  - where: Token replacement, a null template
    hop: Crashes
    ours: Empty text
    transforms: [TokenReplacementPlugin]
  - where: Token replacement, `${...}` in a field's value
    hop: Replaced by the variable's value
    ours: Stays text
    transforms: [TokenReplacementPlugin]
  - where: Token replacement, UTF-16 output
    hop: Byte order marks within the text, and line ends of one byte
    ours: A valid file
    transforms: [TokenReplacementPlugin]
  - where: String operations, Concat fields
    hop: Variables in the padding and in a forced enclosure are not resolved
    ours: Resolved
    transforms: [StringOperations, ConcatFields]
  - where: Regex evaluation, canonical equivalence
    hop: Groups keep the text's own spelling of accents
    ours: They are composed (NFC) where only that spelling matches
    transforms: [RegexEval]
  - where: JavaScript
    hop: An invalid date becomes 1970-01-01, and a number too large for Integer is clamped
    ours: An error for that row
    transforms: [ScriptValueMod]
  - where: JavaScript
    hop: An Integer or BigNumber copied to a new field loses its digits beyond about 15
    ours: Every digit
    transforms: [ScriptValueMod]
  - where: JavaScript
    hop: A script that cannot be compiled, or whose start script fails, sends rows down the error hop
    ours: The run fails
    transforms: [ScriptValueMod]
  - where: JavaScript `getFiscalDate`
    hop: 'Counts from the year with a 1 written after it: 20241'
    ours: Counts from the next year
    transforms: [ScriptValueMod]
    actions: [EVAL]
  - where: JavaScript `appendToFile`
    hop: Garbles letters beyond Latin-1
    ours: Such a text is written as UTF-8
    transforms: [ScriptValueMod]
    actions: [EVAL]
  - where: Formula
    hop: A number for a String field is null until some row gave a text. A blank result is 0, or 1899-12-31
    ours: The number becomes text, and a blank is null
    transforms: [Formula]
  - where: Formula
    hop: 2.19 gives null for `#DIV/0!` and other error values without a word, and loses dates before 1900
    ours: An error for that row, as on Hop's main branch. `#N/A` stays null
    transforms: [Formula]
  - where: Formula, a number of more than 15 digits
    hop: Its last digits change
    ours: Kept, or an error for that row
    transforms: [Formula]
  - where: Formula
    hop: Apache POI's COMPLEX, IMAGINARY and TIMEVALUE drop parts of some values
    ours: Excel's results
    transforms: [Formula]
  - where: Java expressions
    hop: '`==` on texts and boxed numbers compares identity, and whole numbers wrap around'
    ours: '`==` compares values, and an overflow is an error for that row'
    transforms: [Janino, JavaFilter]
  - where: JavaScript, `const`
    hop: Keeps its first value in a loop, and fails on the second row
    ours: Takes each new value
    transforms: [ScriptValueMod]
  - where: Formula, `[name]` inside a text in quotes
    hop: Becomes `A1`
    ours: Stays as written
    transforms: [Formula]

Text files and file actions:
  - where: Text file input, the older `nullif` and `ifnull` tags
    hop: Ignored
    ours: Read
    transforms: [TextFileInput, TextFileInput2]
  - where: CSV file input in parallel
    hop: A line break in a field breaks rows
    ours: The rows of a single copy
    transforms: [CSVInput]
  - where: Text file input, with `HOP_EMPTY_STRING_DIFFERS_FROM_NULL=Y`
    hop: A missing field and the *Null if* text are empty text
    ours: 'Null'
    transforms: [TextFileInput, TextFileInput2]
  - where: Text file input, a date locale with a country
    hop: Only English names are read
    ours: That locale's too
    transforms: [TextFileInput, TextFileInput2]
  - where: Text file input, a fixed field that cuts a character's bytes
    hop: U+FFFD
    ours: An error for that row
    transforms: [TextFileInput, TextFileInput2]
  - where: CSV file input
    hop: A CRLF blank line, a second LF one, or a line of spaces gives a row of nulls
    ours: Skipped, unless there is only one field
    transforms: [CSVInput]
  - where: 'CSV file input, Text file input: text after a closing quote'
    hop: '`"ab"cd` and `"ab" ` lose characters'
    ours: The first stays whole, and the second is `ab`
    transforms: [CSVInput, TextFileInput, TextFileInput2]
  - where: CSV file input, Text file input
    hop: Columns in another order than the declared fields give shifted values
    ours: An error, when the header plainly shows it
    transforms: [CSVInput, TextFileInput, TextFileInput2]
  - where: Text file input
    hop: An unclosed quote, a title row or another separator gives garbage
    ours: An error that names the cause, unless errors are ignored
    transforms: [TextFileInput, TextFileInput2]
  - where: Text file input
    hop: Two doubled quotes in a row become one
    ours: They become two
    transforms: [TextFileInput, TextFileInput2]
  - where: Text file input
    hop: Line ends other than the declared ones fail, or give no rows
    ours: Any line end is read
    transforms: [TextFileInput, TextFileInput2]
  - where: Text file input
    hop: A line dropped by one filter triggers a later "stop on filter"
    ours: Only a line that matches that filter stops the reading
    transforms: [TextFileInput, TextFileInput2]
  - where: Text file input
    hop: Paged layout without a header loses the first line of each later page
    ours: Kept
    transforms: [TextFileInput, TextFileInput2]
  - where: Text file output
    hop: Copies that write one file overwrite each other
    ours: An error, unless they append
    transforms: [TextFileOutput]
  - where: Text file output
    hop: UTF-16 has a byte order mark before each field, and quotes in header names are not doubled
    ours: There is one mark, and the quotes are doubled
    transforms: [TextFileOutput]
  - where: Get file names
    hop: '`%` in a local file''s name shows as `%25`'
    ours: The real name
    transforms: [GetFileNames]
  - where: Get subfolder names
    hop: A limit of n gives n - 1 rows
    ours: n rows
    transforms: [GetSubFolders]
  - where: Get files rows count
    hop: A missing required file is passed over
    ours: An error
    transforms: [GetFilesRowsCount]
  - where: Get files rows count, smart count
    hop: An empty or missing file after one without a last separator counts one row
    ours: None
    transforms: [GetFilesRowsCount]
  - where: Properties input, Properties output
    hop: Subfolders are ignored, and a file that is named again later loses its earlier keys
    ours: Subfolders are searched, and the keys are kept
    transforms: [PropertyInput, PropertyOutput]
  - where: Zip file transform, appending
    hop: Keeps the old entry of that name
    ours: Replaces the entry
    transforms: [ZipFile]
  - where: Zip file, a later row that replaces the archive after its sources were deleted
    hop: The files are lost
    ours: An error before that happens
    transforms: [ZipFile]
    actions: [ZIP_FILE]
  - where: Copy files
    hop: >-
      One file copied into a folder overwrites, and is neither removed nor added to the result, whatever the options
    ours: Follows the options
    actions: [COPY_FILES]
  - where: 'Copy files, Move files, Process files: a transfer that fails'
    hop: Leaves half a file
    ours: The target stays as it was
    transforms: [ProcessFiles]
    actions: [COPY_FILES, MOVE_FILES]
  - where: Move files
    hop: A stamp with "do not keep folder structure" garbles the name
    ours: The stamped name
    actions: [MOVE_FILES]
  - where: Compare folders
    hop: Matches files by name alone, and mostly enters subfolders when told not to
    ours: By path, as the option says
    actions: [FOLDERS_COMPARE]
  - where: Zip file action
    hop: >-
      With subfolders, a wildcard must also match the whole path, giving an empty archive. A failed append loses the
      archive
    ours: Matching the name is enough, and the archive is kept
    actions: [ZIP_FILE]
  - where: Zip file transform, appending to a plain path
    hop: 'Fails: "URI is not absolute"'
    ours: Appends
    transforms: [ZipFile]
  - where: Zip file action, a result row without a wildcard
    hop: Takes the wildcard of an earlier row, and leaves files out
    ours: All files
    actions: [ZIP_FILE]
  - where: Unzip
    hop: >-
      "Unique name" overwrites, the archive is deleted or moved even after entries failed, and entries may have `..`
    ours: The name is unique, the archive is kept, and such an entry is an error before anything is written
    actions: [UNZIP]
  - where: Delete file, Delete files
    hop: A folder that is not empty, or result rows with one field, count as success
    ours: A failure
    actions: [DELETE_FILE, DELETE_FILES]
  - where: Delete files, Delete folders
    hop: Delete from `/` when a variable is empty
    ours: Refused
    actions: [DELETE_FILES, DELETE_FOLDERS]
  - where: File metadata, the charset
    hop: >-
      Guessed from statistics: a short UTF-8 file may be called ISO-8859-1, and a byte order mark stays in the first
      name
    ours: That of the mark, US-ASCII, UTF-8, or else the fallback charset
    transforms: [FileMetadataPlugin]
  - where: Load file content, "repeat" on a Binary field
    hop: Every row has the first file's content
    ours: Each file's own
    transforms: [LoadFileInput]
  - where: Unzip, "if file exists" saved by name, such as `OVERWRITE`
    hop: Skips
    ours: As named
    actions: [UNZIP]
  - where: File actions, a blank file name
    hop: Means the working folder, so File exists is true
    ours: An error
    actions: [FILE_EXISTS, FILES_EXIST, FOLDER_IS_EMPTY, CREATE_FILE, CREATE_FOLDER, DELETE_FILE, WRITE_TO_FILE,
      WAIT_FOR_FILE, FILE_COMPARE, FOLDERS_COMPARE, UNZIP, ZIP_FILE]
  - where: Write to file, the name of an empty folder
    hop: Replaces the folder
    ours: An error
    actions: [WRITE_TO_FILE]

Spreadsheets, JSON, XML and Parquet:
  - where: Excel input, a number cell in a Date field with the mask yyyyMMdd
    hop: A moment in 1970, against its manual
    ours: Read with the mask, or an error
    transforms: [ExcelInput]
  - where: Excel input, a sheet name that no file has
    hop: No rows
    ours: An error that lists the sheets
    transforms: [ExcelInput]
  - where: Excel input, a title above the header, or columns in another order
    hop: Garbage or shifted values
    ours: An error, when the header plainly shows it
    transforms: [ExcelInput]
  - where: Excel input, a formula without a saved result
    hop: 0 with the POI engine
    ours: Computed, or an error that names the cell
    transforms: [ExcelInput]
  - where: Excel input, streaming engine
    hop: Loses the first row's values when empty rows come before it
    ours: The same rows as the other engines
    transforms: [ExcelInput]
  - where: 'Excel input, in a Date field: a number above 0 and up to 100,000, or a date before 1900'
    hop: A moment close to the start of 1970
    ours: An error that names the cell
    transforms: [ExcelInput]
  - where: Excel writer, a number with more digits than a cell holds
    hop: Its last digits change
    ours: Written as text, unless they lie beyond its format or its tenth decimal
    transforms: [TypeExitExcelWriterTransform]
  - where: Excel writer, a template's formulas
    hop: Keep their old results
    ours: Those are removed
    transforms: [TypeExitExcelWriterTransform]
  - where: Excel writer, two writers or copies on one file
    hop: The last to finish undoes the other's work
    ours: Both sheets are kept. On one sheet it is an error, unless they append or fill different cells
    transforms: [TypeExitExcelWriterTransform]
  - where: Excel writer, a Date when no fields are listed
    hop: A bare number
    ours: A date
    transforms: [TypeExitExcelWriterTransform]
  - where: Excel writer, a date before 1899-12-31 in xlsx or xls
    hop: Lost
    ours: Written as text
    transforms: [TypeExitExcelWriterTransform]
  - where: Excel writer, over a cell that holds its text inline
    hop: The old text stays
    ours: Replaced
    transforms: [TypeExitExcelWriterTransform]
  - where: Excel writer, recalculation
    hop: Has Apache POI's functions, where `COUNTIF(range,"<>")` is 0
    ours: Has those that the manual lists, and any other is an error. That count is Excel's
    transforms: [TypeExitExcelWriterTransform]
  - where: JSON input, a second document or other text after the first
    hop: Ignored
    ours: An error
    transforms: [JsonInput]
  - where: JSON input, a file with a byte order mark, or that is not JSON
    hop: A row of nulls
    ours: The first is read, and the second is an error
    transforms: [JsonInput]
  - where: JSON input, a path that starts `$[`, or ends in a function
    hop: The first is garbled as hex codes, and the second crashes
    ours: Both are followed
    transforms: [JsonInput]
  - where: JSON input
    hop: Parses a JSON number with the field's decimal symbols, and gives a JSON field's null as the text `null`
    ours: Takes the number as it is, and gives null
    transforms: [JsonInput]
  - where: JSON input, listed files and one input row
    hop: Only the first row has that row's fields
    ours: Every row
    transforms: [JsonInput]
  - where: JSON input
    hop: A text of spaces becomes empty, and a decimal that no double holds loses its last digits
    ours: Both are kept
    transforms: [JsonInput]
  - where: >-
      JSON and YAML readers, Get data from XML: a null or missing value with `HOP_EMPTY_STRING_DIFFERS_FROM_NULL=Y`
    hop: Empty text
    ours: 'Null'
    transforms: [JsonInput, JsonNormalizeInput, YamlInput, getXMLData]
  - where: JSON normalize input, a record path that finds one array
    hop: One row of nulls
    ours: A row for each item
    transforms: [JsonNormalizeInput]
  - where: JSON normalize input, listed files
    hop: Reports "No file(s) specified" unless told not to fail without files
    ours: Reads them
    transforms: [JsonNormalizeInput]
  - where: JSON output, a field without an element name
    hop: The key is empty
    ours: The field's name
    transforms: [JsonOutput]
  - where: JSON output
    hop: The input fields of a last block that is not full are null, and so are NaN and infinity
    ours: The fields are kept, and those numbers are written as text
    transforms: [JsonOutput]
  - where: JSON outputs, a character that the encoding lacks
    hop: '`?`'
    ours: An escape
    transforms: [JsonOutput, EnhancedJsonOutput]
  - where: 'The JSON, XML and Parquet outputs, and Serialize to file: copies that write one file'
    hop: Overwrite each other
    ours: An error
    transforms: [JsonOutput, EnhancedJsonOutput, XMLOutput, AdvancedXMLOutput, ParquetFileOutput, CubeOutput]
  - where: Enhanced JSON output, a file with key fields
    hop: Holds only the last group
    ours: An array of all groups, each with its keys
    transforms: [EnhancedJsonOutput]
  - where: Enhanced JSON output
    hop: Split files lose the last group's row, and a name gets no time unless it also has the date
    ours: The row is kept, and the name has the time
    transforms: [EnhancedJsonOutput]
  - where: Enhanced JSON output, one item per group in split files
    hop: The item is repeated for each row
    ours: Written once
    transforms: [EnhancedJsonOutput]
  - where: Get data from XML, a default namespace with "namespace aware" off
    hop: No rows
    ours: The rows
    transforms: [getXMLData]
  - where: Get data from XML, file fields when the file name is in a field
    hop: 'Null'
    ours: Filled
    transforms: [getXMLData]
  - where: Get data from XML with a prune path, a field that looks at other rows or further on
    hop: Empty
    ours: The first gets its value, and the second is an error
    transforms: [getXMLData]
  - where: 'Get data from XML, XML join: a token or join key with a quote'
    hop: Breaks or changes the XPath
    ours: Compared as a value
    transforms: [getXMLData, XMLJoin]
  - where: XML readers, a file that declares another encoding than the default UTF-8
    hop: Read as UTF-8
    ours: Read as declared
    transforms: [getXMLData, XMLInputStream]
  - where: XML readers and validators, external entities, and schemas at a URL
    hop: Some are read or fetched
    ours: None is, and using one is an error
    transforms: [getXMLData, XMLInputStream, XSDValidator]
    actions: [XSD_VALIDATOR, DTD_VALIDATOR, XML_WELL_FORMED]
  - where: XML input stream, renamed fields
    hop: Keep their default names, and are null
    ours: The names given
    transforms: [XMLInputStream]
  - where: XML output, the "Null" text of a field
    hop: Ignored
    ours: Written
    transforms: [XMLOutput]
  - where: XML join, Add XML
    hop: The join drops a default namespace. Control characters give XML that cannot be read
    ours: The namespace is kept, and such characters are an error
    transforms: [XMLJoin, AddXML]
  - where: XML join, target rows with different XML
    hop: Only the first is used
    ours: An error
    transforms: [XMLJoin]
  - where: XML output (advanced), text between a fragment's elements
    hop: Dropped
    ours: Kept
    transforms: [AdvancedXMLOutput]
  - where: XML output (advanced)
    hop: Cuts short a fragment that is not well-formed, drops prefixes, and without rows writes no root
    ours: Such a fragment is an error, prefixes are kept, and the root is written empty
    transforms: [AdvancedXMLOutput]
  - where: XSL Transformation action
    hop: Does not read its parameters, output properties, "from previous" and "add to result"
    ours: Reads them
    actions: [XSLT]
  - where: XSL Transformation, HTML output of a 1.0 stylesheet
    hop: Indented
    ours: The same elements, with other white space
    transforms: [XSLT]
    actions: [XSLT]
  - where: XSL Transformation action, "unique name"
    hop: Overwrites the file
    ours: A unique name
    actions: [XSLT]
  - where: Parquet file output, a Timestamp
    hop: Cut to milliseconds
    ours: Microseconds
    transforms: [ParquetFileOutput]
  - where: Parquet file input
    hop: A column that the file lacks is null or a crash. A decimal read as another type loses its point
    ours: A missing column is an error, and the decimal keeps its value
    transforms: [ParquetFileInput]
  - where: Parquet file input, a UUID column as a String
    hop: Its 16 bytes read as text
    ours: The UUID's text
    transforms: [ParquetFileInput]
  - where: YAML input
    hop: Crashes on a path that finds nothing, and reads only the first item of a list at the top
    ours: The path gives null, and every item is read
    transforms: [YamlInput]
  - where: DTD validator with a DTD file
    hop: Fails on a valid document, since it forbids the DOCTYPE that it adds
    ours: Validates
    actions: [DTD_VALIDATOR]

Databases:
  - where: Two writers that need the same locks
    hop: Can wait for each other for ever
    ours: Each commits at the end of a batch
    transforms: [TableOutput, InsertUpdate, Update, Delete, SynchronizeAfterMerge, DimensionLookup, CombinationLookup,
      ExecSql, ExecSqlRow]
  - where: Table input that feeds a truncation of its table, or a writer on its SQLite file
    hop: Can hang, or find the file locked
    ours: Reads its whole result first
    transforms: [TableInput]
  - where: Dimension lookup/update, a UUID key on a `uuid` column
    hop: Fails on PostgreSQL
    ours: Loads. The unknown row's key is all zeros
    transforms: [DimensionLookup]
    databases: [POSTGRESQL]
  - where: Table output, Ignore insert errors
    hop: On PostgreSQL, one error silently loses the rest of the transaction
    ours: Only that row is lost
    transforms: [TableOutput]
    databases: [POSTGRESQL]
  - where: Table output, several copies
    hop: The first copy can truncate rows that the others have inserted
    ours: Truncated once, before any copy inserts
    transforms: [TableOutput]
  - where: Tables that Table output creates, SQL file output
    hop: >-
      An Integer or BigNumber with no length gets a floating-point column; on PostgreSQL, a Number with a length but no
      precision gets a whole-number one
    ours: Column types that keep every digit
    transforms: [TableOutput, SQLFileOutput]
  - where: Table output, Change column types
    hop: Drops and adds a column, losing its values, even if the type stays the same
    ours: That column is left alone
    transforms: [TableOutput]
  - where: PostgreSQL Bulk Loader
    hop: A failed load leaves the table truncated
    ours: The table is as it was
    transforms: [PGBulkLoader]
  - where: Execute SQL script, SQL file output
    hop: Apostrophes in `'?'`, backslashes and line breaks can end or change a literal; Timestamps are not quoted
    ours: Text stays the same text
    transforms: [ExecSql, SQLFileOutput]
  - where: SQL scripts with `$$` quotes
    hop: Are split at a semicolon inside the quotes
    ours: The quoted text stays whole
    transforms: [ExecSql, ExecSqlRow]
    actions: [SQL]
  - where: Table and column names
    hop: Some signs, such as `;`, go into the SQL unquoted
    ours: The name is quoted
    options: [rdbms]
  - where: Synchronize after merge
    hop: A rejected row also goes on as if it had succeeded
    ours: It takes only the error hop
    transforms: [SynchronizeAfterMerge]
  - where: Transactional runs
    hop: >-
      A transaction that PostgreSQL or DuckDB has aborted is reported as committed, and a stopped workflow can be
      committed
    ours: The first is an error, and the second is rolled back
    options: [rdbms]
  - where: Truncate tables
    hop: Succeeds if it cannot connect
    ours: Fails
    actions: [TRUNCATE_TABLES]
  - where: SQLite
    hop: Text or a fraction in a whole-number column is read as 0, or cut
    ours: An error that names the column
    options: [rdbms]
    databases: [SQLITE]
  - where: A PostgreSQL `text` column
    hop: Has a length of 2,147,483,647, which crashes Text file output
    ours: Has no length
    options: [rdbms]
    databases: [POSTGRESQL]
  - where: Dimension lookup/update, pre-loading the cache
    hop: Fails on empty or overlapping date ranges
    ours: Gives the same answer as without the cache
    transforms: [DimensionLookup]
  - where: MySQL's `BIT(n)`, n above 1
    hop: Read as a Boolean, so 5 becomes Y
    ours: An Integer, or a BigNumber for 64 bits
    options: [rdbms]
    databases: [MYSQL, MARIADB]
  - where: MySQL's `YEAR` 0 and `0000-00-00`
    hop: The first is the year 2000, and the second an error
    ours: Both are null
    options: [rdbms]
    databases: [MYSQL, MARIADB]
  - where: A `DECIMAL(18,4)` and the like
    hop: '`99999999999999.9999` becomes `100000000000000`'
    ours: It keeps its digits unless it is computed with
    options: [rdbms]
  - where: SQLite, a number with more digits than a double
    hop: Is rounded when it is stored
    ours: An error, if declared decimals are lost
    transforms: [TableOutput, InsertUpdate, Update, Delete, SynchronizeAfterMerge, DimensionLookup, CombinationLookup,
      ExecSql, ExecSqlRow]
    databases: [SQLITE]
  - where: A connection option that the driver does not know
    hop: Is passed over
    ours: Is refused, unless it is a common and harmless one
    options: [rdbms]
  - where: PostgreSQL's `readOnly`
    hop: Holds only inside a transaction
    ours: Always holds
    options: [rdbms]
    databases: [POSTGRESQL]
  - where: '`search_path` in the SQL on connect, behind a pool'
    hop: Is lost, and left to other clients
    ours: Holds for each of our transactions
    options: [rdbms]
    databases: [POSTGRESQL]
  - where: SQL Server, a Number stored in a text column
    hop: Sent as a `float`, of which the server keeps six digits
    ours: Up to 15 digits are kept
    transforms: [TableOutput, InsertUpdate, Update, Delete, SynchronizeAfterMerge, DimensionLookup, CombinationLookup,
      ExecSql, ExecSqlRow]
    databases: [MSSQL, MSSQLNATIVE]
  - where: SQL Server, `sendStringParametersAsUnicode=false`, and Quote strings
    hop: A letter that the code page lacks becomes `?`
    ours: Such text is sent as Unicode
    options: [rdbms]
    databases: [MSSQL, MSSQLNATIVE]
  - where: SQL Server, Native, a key of the type `datetime`
    hop: A value with milliseconds may not find its own row
    ours: It does
    options: [rdbms]
    databases: [MSSQLNATIVE]
  - where: Dimension and Combination lookup, table maximum + 1
    hop: One counter for a table's name, shared by all databases and later runs in the JVM
    ours: One for each connection and run
    transforms: [DimensionLookup, CombinationLookup]
  - where: Table compare
    hop: Where a database orders keys otherwise than Java does, rows that both tables have are reported as missing
    ours: The true differences
    transforms: [TableCompare]
  - where: Table compare, a key that the compare table lacks
    hop: The message names the reference table
    ours: It names the compare table
    transforms: [TableCompare]
  - where: Execute row SQL script on PostgreSQL, Insert / update on DuckDB, with an error hop
    hop: After one bad row, good rows are rejected too
    ours: Only the bad row
    transforms: [ExecSqlRow, InsertUpdate]
    databases: [POSTGRESQL, DUCKDB]
  - where: SQLite, "Send SQL as single statement"
    hop: Only the first statement runs
    ours: All do
    transforms: [ExecSql, ExecSqlRow]
    actions: [SQL]
    databases: [SQLITE]
  - where: DuckDB, Table input
    hop: The row limit is ignored. Text has a length of 0, so Text file output writes nothing
    ours: The limit holds, and text has no length
    transforms: [TableInput]
    databases: [DUCKDB]
  - where: DuckDB, Get table names
    hop: Lists no tables
    ours: Lists them
    transforms: [GetTableNames]
    databases: [DUCKDB]

Programs, web and mail:
  - where: Shell, all result rows as arguments
    hop: A value with a space or `=` arrives inside literal quotes, and a null as `'`
    ours: The value arrives as it is, and a null as empty text
    actions: [SHELL]
  - where: An operator's parameter in a script or a command
    hop: It is pasted in, so it can be several words, or code
    ours: In the service it is one piece of text, or the step fails
    actions: [SHELL]
    transforms: [ExecProcess, SSH]
  - where: Shell, Ping
    hop: A stop does not end the program
    ours: It ends the program and what that started
    actions: [SHELL, PING]
  - where: Execute a process
    hop: An unnamed error field puts the error text in the exit value's place
    ours: Each value goes to its own field
    transforms: [ExecProcess]
  - where: REST client with a trust store
    hop: Any host name is accepted
    ours: The name must match, unless Ignore SSL is on
    transforms: [Rest]
  - where: REST client, paging
    hop: A later page that fails, or a cursor that cannot be read, ends the rows as a success
    ours: An error, where a split path is set. A 404 after the last numbered page still ends them
    transforms: [Rest]
  - where: REST client, more pages than the default maximum of 256
    hop: The rest is dropped
    ours: An error
    transforms: [Rest]
  - where: A reply, or a program's output, that is not in its encoding
    hop: Has U+FFFD for those bytes
    ours: An error for that row
    transforms: [Rest, Http, HttpPost, ExecProcess, SSH]
  - where: REST client, method in a field
    hop: The fixed method decides whether parameters and the body are sent
    ours: The row's method does
    transforms: [Rest]
  - where: REST client, HTTP post
    hop: A character that the body's encoding or a header cannot hold becomes `?`
    ours: An error for that row
    transforms: [Rest, HttpPost]
  - where: REST client, paging by links
    hop: Adds every parameter again, even twice or for another server
    ours: Only those that the link lacks, and only for the same server
    transforms: [Rest]
  - where: HTTP client without an encoding, HTTP post
    hop: The reply is read as UTF-8, whatever it declares
    ours: As it declares
    transforms: [Http, HttpPost]
  - where: HTTP post, multipart upload
    hop: Sent as `text/xml`, without its boundary
    ours: '`multipart/form-data`'
    transforms: [HttpPost]
  - where: HTTP action
    hop: A failed download empties the target, and a redirect to https is saved as the file
    ours: The target is kept, and the redirect is followed
    actions: [HTTP]
  - where: HTTP action
    hop: Its login and proxy leak into the whole JVM
    ours: They are its own
    actions: [HTTP]
  - where: Ping
    hop: Fails where there is no `ping` program or no ICMP
    ours: Tries TCP port 7, as Java's own test does
    actions: [PING]
  - where: Mail with TLS
    hop: If the server offers no STARTTLS, the password and the mail go in the clear
    ours: An error, unless the server is on this machine
    transforms: [Mail]
    actions: [MAIL]
  - where: Mail, HTML
    hop: Characters outside the encoding become `?`, and names in the report are read as HTML
    ours: The characters become references, and the names are escaped
    transforms: [Mail]
    actions: [MAIL]
  - where: Mail transform
    hop: Files under the size to zip from are left out, and the wildcard field needs a fixed wildcard too
    ours: Those files are attached as they are, and the field is enough
    transforms: [Mail]
  - where: Mail transform
    hop: A file that cannot be read or zipped is logged, and the mail goes without it
    ours: An error for that row
    transforms: [Mail]
  - where: SFTP put
    hop: Two files of one name overwrite each other
    ours: An error before anything is sent
    transforms: [SFTPPut]
  - where: SSH, SFTP, `sftp://`
    hop: A changed host key is accepted
    ours: The first key is remembered, and a changed one is refused
    transforms: [SSH, SFTPPut]
    actions: [SFTP, SFTPPUT]
  - where: HTML to text
    hop: A row with blank HTML is dropped
    ours: Kept, with null
    transforms: [Html2Text]
  - where: De-serialize from file
    hop: A file that is cut short gives fewer rows
    ours: An error
    transforms: [CubeInput]
  - where: Mail
    hop: Addresses joined by a comma alone are an error
    ours: Sent to each
    transforms: [Mail]
    actions: [MAIL]
  - where: Get a file with SFTP
    hop: '`%20` in a file''s name becomes a space'
    ours: The real name
    actions: [SFTP]

The /hop/* servlets and Remote runs:
  - where: An unknown log level
    hop: Basic, without a word
    ours: It is refused
  - where: '`HOP_PROJECT_NAME` in a URL'
    hop: A variable like any other
    ours: It chooses the project, and an unknown one is a 404
  - where: execPipeline, execWorkflow
    hop: >-
      A missing file is a 500, and an aborted workflow a 200. Any path runs, no id is given, `level` is ignored, and
      variables leak
    ours: >-
      They are a 404 and a 500. Only projects and allowed folders run, the job's id is given, `level` holds, and nothing
      leaks
  - where: Status of a stopped pipeline
    hop: '`Finished`'
    ours: '`Stopped`, with one error unless it was stopped through /hop'
  - where: Status of a workflow whose result is false
    hop: '`Finished`'
    ours: '`Finished (with errors)`'
  - where: '`error_desc`'
    hop: Always empty
    ours: The job's reason
  - where: Finding a run by its name
    hop: Any of that name is taken
    ours: The newest is
  - where: '`register*`'
    hop: Hangs without `metastore_json`, and ignores a workflow's previous result
    ours: The first is optional, and the second is applied
  - where: addExport, deleteExecInfo
    hop: Always fail
    ours: Work
  - where: registerPackage, addExport without `load`
    hop: Store a zip that nothing can run
    ours: An error that asks for `load`
  - where: addPipeline, addWorkflow, and a status that is not found, with `json=Y`
    hop: HTML
    ours: JSON
  - where: workflowStatus with `sendResult=Y`
    hop: No rows or files in XML
    ours: Has them
  - where: registerExecInfo with a bad body
    hop: Answers 500
    ours: Answers 400
  - where: webService
    hop: Streams its answer, with a 200 even if the pipeline fails. The header variable has the login
    ours: >-
      Answers at the end, with 500 on a failure and 404 for an unknown service. The variable has no Authorization or
      Cookie
  - where: asyncRun
    hop: An empty 200 on a failure
    ours: An error
  - where: 'Remote run: result rows of a pipeline or workflow'
    hop: Lost
    ours: Come back to the caller
  - where: 'Remote run: a true Boolean in the rows that are sent'
    hop: Arrives as false
    ours: Arrives as true
  - where: Remote run that the server forgets, or that is stopped there
    hop: Success
    ours: Failure
  - where: Remote run whose client is killed
    hop: Goes on
    ours: A worker stops it, if the client was a job
  - where: What a Remote run is sent
    hop: All of the project's metadata and variables, with their passwords
    ours: Only the metadata and the secrets that its files use, and what `REMOTE_ALSO_SEND` lists
  - where: start* of what is still queued or running
    hop: OK
    ours: An error that names the job
  - where: prepareExec and startPipeline, a transform that cannot initialise
    hop: An error
    ours: OK, and then the job fails
  - where: A run that is being stopped
    hop: '`Halting`'
    ours: '`Running`, since Hop''s client stops waiting on `Halting`'
  - where: register* that fails
    hop: The cause is only in the server's log
    ours: The message also names it
  - where: sniffTransform in XML, a lazily read String
    hop: Packed bytes
    ours: Text, with the storage type `normal`
  - where: '`environmentDetails` of our own jobs'
    hop: The JVM's
    ours: The job's process. `FreeMemory`, `HostAddress`, `JavaUser` and `JavaVersion` are null
  - where: Data profiles
    hop: Rows can be read while it runs, and random rows favour the last
    ours: >-
      Rows can be read once the job has ended, for the first 5 runs of a loop. Every row has the same chance. Values are
      not profiled
