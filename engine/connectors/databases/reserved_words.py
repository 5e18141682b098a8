"""The words that Hop quotes, which decides whether a name such as `Year` keeps its letter case."""

POSTGRESQL = """
a abort abs absolute access action ada add admin after aggregate alias all allocate also alter always analyse analyze
and any are array as asc asensitive assertion assignment asymmetric at atomic attribute attributes authorization avg
backward before begin bernoulli between bigint binary bit bitvar bit_length blob boolean both breadth by c cache call
called cardinality cascade cascaded case cast catalog catalog_name ceil ceiling chain char character characteristics
characters character_length character_set_catalog character_set_name character_set_schema char_length check checked
checkpoint class class_origin clob close cluster coalesce cobol collate collation collation_catalog collation_name
collation_schema collect column column_name command_function command_function_code comment commit committed completion
condition condition_number connect connection connection_name constraint constraints constraint_catalog constraint_name
constraint_schema constructor contains continue conversion convert copy corr corresponding count covar_pop covar_samp
create createdb createrole createuser cross csv cube cume_dist current current_date current_default_transform_group
current_path current_role current_time current_timestamp current_transform_group_for_type current_user cursor
cursor_name cycle data database date datetime_interval_code datetime_interval_precision day deallocate dec decimal
declare default defaults deferrable deferred defined definer degree delete delimiter delimiters dense_rank depth deref
derived desc describe descriptor destroy destructor deterministic diagnostics dictionary disable disconnect dispatch
distinct do domain double drop dynamic dynamic_function dynamic_function_code each element else enable encoding
encrypted end equals escape every except exception exclude excluding exclusive exec execute existing exists exp explain
external extract false fetch filter final first float floor following for force foreign fortran forward found free
freeze from full function fusion g general generated get global go goto grant granted greatest group grouping handler
having header hierarchy hold host hour identity ignore ilike immediate immutable implementation implicit in including
increment index indicator infix inherit inherits initialize initially inner inout input insensitive insert instance
instantiable instead int integer intersect intersection interval into invoker is isnull isolation iterate join k key
key_member key_type lancompiler language large last lateral leading least left length less level like limit listen ln
load local localtime localtimestamp location locator lock login lower m map match matched max maxvalue member merge
message_length message_octet_length message_text method min minute minvalue mod mode modifies modify module month more
move multiset mumps name names national natural nchar nclob nesting new next no nocreatedb nocreaterole nocreateuser
noinherit nologin none normalize normalized nosuperuser not nothing notify notnull nowait null nullable nullif nulls
number numeric object octets octet_length of off offset oids old on only open operation operator option options or order
ordering ordinality others out outer output over overlaps overlay overriding owner pad parameter parameters
parameter_mode parameter_name parameter_ordinal_position parameter_specific_catalog parameter_specific_name
parameter_specific_schema partial partition pascal password path percentile_cont percentile_disc percent_rank placing
pli position postfix power preceding precision prefix preorder prepare prepared preserve primary prior privileges
procedural procedure public quote range rank read reads real recheck recursive ref references referencing regr_avgx
regr_avgy regr_count regr_intercept regr_slope regr_sxx regr_sxy regr_syy reindex relative release rename repeatable
replace reset restart restrict result return returned_cardinality returned_length returned_octet_length
returned_sqlstate returns revoke right role rollback rollup routine routine_catalog routine_name routine_schema row rows
row_count row_number rule savepoint scale schema schema_name scope scope_catalog scope_name scope_schema scroll search
second section security select self sensitive sequence serializable server_name session session_user set setof sets
share show similar simple size smallint some source space specific specifictype specific_name sql sqlcode sqlerror
sqlexception sqlstate sqlwarning sqrt stable start state statement static statistics stddev_pop stddev_samp stdin stdout
storage strict structure style subclass_origin sublist submultiset substring sum superuser symmetric sysid system
system_user table tablesample tablespace table_name temp template temporary terminate than then ties time timestamp
timezone_hour timezone_minute to toast top_level_count trailing transaction transactions_committed
transactions_rolled_back transaction_active transform transforms translate translation treat trigger trigger_catalog
trigger_name trigger_schema trim true truncate trusted type uescape unbounded uncommitted under unencrypted union unique
unknown unlisten unnamed unnest until update upper usage user user_defined_type_catalog user_defined_type_code
user_defined_type_name user_defined_type_schema using vacuum valid validator value values varchar variable varying
var_pop var_samp verbose view volatile when whenever where width_bucket window with within without work write year zone
"""

MYSQL = """
add all alter analyze and as asc asensitive before between bigint binary blob both by call cascade case change char
character check collate column condition connection constraint continue convert create cross current_date current_time
current_timestamp current_user cursor database databases day_hour day_microsecond day_minute day_second dec decimal
declare default delayed delete desc describe deterministic distinct distinctrow div double drop dual each else elseif
enclosed escaped exists exit explain false fetch float for force foreign from fulltext goto grant group having
high_priority hour_microsecond hour_minute hour_second if ignore in index infile inner inout insensitive insert int
integer interval into is iterate join key keys kill leading leave left like limit lines load localtime localtimestamp
locate lock long longblob longtext loop low_priority match mediumblob mediumint mediumtext middleint minute_microsecond
minute_second mod modifies natural not no_write_to_binlog null numeric on optimize option optionally or order out outer
outfile position precision primary procedure purge read reads real references regexp rename repeat replace require
restrict return revoke right rlike schema schemas second_microsecond select sensitive separator set show smallint soname
spatial specific sql sqlexception sqlstate sqlwarning sql_big_result sql_calc_found_rows sql_small_result ssl starting
straight_join table terminated then tinyblob tinyint tinytext to trailing trigger true undo union unique unlock unsigned
update usage use using utc_date utc_time utc_timestamp values varbinary varchar varcharacter varying when where while
with write xor year_month zerofill
"""

SQL_SERVER = """
absolute action add admin after aggregate alias all allocate alter and any are array as asc assertion at authorization
backup before begin between binary bit blob boolean both breadth break browse bulk by call cascade cascaded case cast
catalog char character check checkpoint class clob close clustered coalesce collate collation column commit completion
compute connect connection constraint constraints constructor contains containstable continue convert corresponding
create cross cube current current_date current_path current_role current_time current_timestamp current_user cursor
cycle data database date day dbcc deallocate dec decimal declare default deferrable deferred delete deny depth deref
desc describe descriptor destroy destructor deterministic diagnostics dictionary disconnect disk distinct distributed
domain double drop dummy dump dynamic each else end equals errlvl escape every except exception exec execute exists exit
external false fetch file fillfactor first float for foreign found free freetext freetexttable from full function
general get global go goto grant group grouping having holdlock host hour identity identitycol identity_insert if ignore
immediate in index indicator initialize initially inner inout input insert int integer intersect interval into is
isolation iterate join key kill language large last lateral leading left less level like limit lineno load local
localtime localtimestamp locator map match minute modifies modify module month names national natural nchar nclob new
next no nocheck nonclustered none not null nullif numeric object of off offsets old on only open opendatasource
openquery openrowset openxml operation option or order ordinality out outer output over pad parameter parameters partial
path percent plan postfix precision prefix preorder prepare preserve primary print prior privileges proc procedure
public raiserror read reads readtext real reconfigure recursive ref references referencing relative replication restore
restrict result return returns revoke right role rollback rollup routine row rowcount rowguidcol rows rule save
savepoint schema scope scroll search second section select sequence session session_user set sets setuser shutdown size
smallint some space specific specifictype sql sqlexception sqlstate sqlwarning start state statement static statistics
structure system_user table temporary terminate textsize than then time timestamp timezone_hour timezone_minute to top
trailing tran transaction translation treat trigger true truncate tsequal under union unique unknown unnest update
updatetext usage use user using value values varchar variable varying view waitfor when whenever where while with
without work write writetext year zone
"""

ORACLE = """
access add all alter and any arraylen as asc audit between by char check cluster column comment compress connect create
current date decimal default delete desc distinct drop else exclusive exists file float for from grant group having
identified immediate in increment index initial insert integer intersect into is level like lock long maxextents minus
mode modify noaudit nocompress not notfound nowait null number of offline on online option or order pctfree prior
privileges public raw rename resource revoke row rowid rowlabel rownum rows select session set share size smallint
sqlbuf start successful synonym sysdate table then to trigger uid union unique update user validate values varchar view
whenever where with
"""
