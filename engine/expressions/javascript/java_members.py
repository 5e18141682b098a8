"""The Java methods that runtime/*.js gives a script. A test holds the two together."""

# By class: this is also the list of the classes that a script may name.
STATIC_METHODS = {
    "java.lang.Boolean": "parseBoolean valueOf",
    "java.lang.Double": "isNaN parseDouble toString valueOf",
    "java.lang.Integer": "parseInt toBinaryString toHexString toString valueOf",
    "java.lang.Long": "parseLong toBinaryString toHexString toString valueOf",
    "java.lang.Math": """abs acos asin atan atan2 cbrt ceil cos cosh exp expm1 floor floorDiv floorMod hypot log log10
        log1p max min pow random rint round signum sin sinh sqrt tan tanh toDegrees toRadians""",
    "java.lang.String": "format join valueOf",
    "java.lang.StringBuffer": "",
    "java.lang.StringBuilder": "",
    "java.lang.System": "currentTimeMillis getProperty getenv lineSeparator nanoTime setProperty",
    "java.lang.Thread": "sleep",
    "java.security.MessageDigest": "getInstance",
    "java.sql.Timestamp": "valueOf",
    "java.text.DecimalFormat": "",
    "java.text.SimpleDateFormat": "",
    "java.time.LocalDate": "now of ofEpochDay parse",
    "java.time.temporal.ChronoUnit": "",
    "java.util.ArrayList": "",
    "java.util.Calendar": "getInstance",
    "java.util.Date": "",
    "java.util.GregorianCalendar": "getInstance",
    "java.util.HashMap": "",
    "java.util.HashSet": "",
    "java.util.LinkedHashMap": "",
    "java.util.Locale": "forLanguageTag getDefault",
    "java.util.TimeZone": "getDefault getTimeZone",
    "java.util.UUID": "fromString randomUUID",
    "org.apache.hop.core.row.IValueMeta": "",
}

_BUILDER = "append delete deleteCharAt indexOf insert length replace reverse setLength"
_COLLECTION = "add addAll clear contains forEach isEmpty iterator remove size toArray"
_MAP = """clear containsKey containsValue entrySet get getOrDefault isEmpty keySet put putAll putIfAbsent remove size
    values"""
_DATE = """after before clone compareTo equals getDate getDay getHours getMinutes getMonth getSeconds getTime
    getTimezoneOffset getYear setDate setHours setMinutes setMonth setSeconds setTime setYear toGMTString"""
_CALENDAR = """add after before clear clone compareTo equals get getActualMaximum getActualMinimum getFirstDayOfWeek
    getTime getTimeInMillis getTimeZone getWeekYear isLeapYear set setFirstDayOfWeek setMinimalDaysInFirstWeek setTime
    setTimeInMillis setTimeZone"""
_LOG = "isBasic isDebug isDetailed isRowLevel logBasic logDebug logDetailed logError logMinimal logRowlevel"
_VARIABLES = f"""{_LOG} getLogChannel getLogChannelId getLogLevel getName getParentPipeline getParentWorkflow
    getVariable getVariableBoolean getVariableNames resolve setVariable"""
_RUN = f"""{_VARIABLES} activateParameters getExecutionStartDate getFilename getParameterDefault getParameterValue
    getPipelineMeta getWorkflowMeta getWorkflowName isStopped listParameters setParameterValue stopAll stopExecution"""
_LINE_KINDS = ("Deleted", "Input", "Output", "Read", "Rejected", "Updated", "Written")
_LINE_COUNTS = " ".join(f"getNrLines{kind} setNrLines{kind}" for kind in _LINE_KINDS)

# Besides toString.
INSTANCE_METHODS = {
    "ArrayList": f"{_COLLECTION} get indexOf set",
    "Calendar": _CALENDAR,
    "Date": _DATE,
    "DecimalFormat": "applyPattern format parse",
    "GregorianCalendar": _CALENDAR,
    "HashMap": _MAP,
    "HashSet": _COLLECTION,
    "LinkedHashMap": _MAP,
    "LocalDate": """equals getDayOfMonth getDayOfYear getMonthValue getYear isAfter isBefore isEqual isLeapYear
        lengthOfMonth lengthOfYear minusDays minusMonths minusWeeks minusYears plusDays plusMonths plusWeeks plusYears
        toEpochDay withDayOfMonth""",
    "Locale": "",
    "MessageDigest": "digest reset update",
    "SimpleDateFormat": "applyPattern format parse setLenient setTimeZone toPattern",
    "StringBuffer": _BUILDER,
    "StringBuilder": _BUILDER,
    "TimeZone": "getID getOffset",
    "Timestamp": f"{_DATE} getNanos setNanos",
    "UUID": "",
    "Action": _VARIABLES,
    "LogChannel": _LOG,
    "Pipeline": _RUN,
    "Result": f"""{_LINE_COUNTS} clear getEntryNr getExitStatus getLogText getNrErrors getNrFilesRetrieved getResult
        getResultFiles getResultFilesList getRows isResult isStopped setExitStatus setNrErrors setResult setRows""",
    "Transform": f"""{_VARIABLES} getCopy getInputRowMeta getLinesRead getLinesRejected getLinesWritten
        getOutputRowMeta getPipeline getPipelineMeta getTransformMeta getTransformName putRow stopAll""",
    "Workflow": _RUN,
}

# What some methods give, so that a chain of calls can be followed.
RESULT_CLASSES = {
    "Action.getParentWorkflow": "Workflow",
    "BigDecimal.valueOf": "BigDecimal",
    "Calendar.getInstance": "Calendar",
    "Calendar.getTime": "Date",
    "GregorianCalendar.getInstance": "Calendar",
    "GregorianCalendar.getTime": "Date",
    **dict.fromkeys(("LocalDate.now", "LocalDate.of", "LocalDate.ofEpochDay", "LocalDate.parse"), "LocalDate"),
    "MessageDigest.getInstance": "MessageDigest",
    "Pipeline.getParentPipeline": "Pipeline",
    "Pipeline.getParentWorkflow": "Workflow",
    "Pipeline.getPipelineMeta": "Pipeline",
    "Result.getResultFiles": "HashMap",
    "Result.getResultFilesList": "ArrayList",
    "Result.getRows": "ArrayList",
    "SimpleDateFormat.parse": "Date",
    "TimeZone.getDefault": "TimeZone",
    "TimeZone.getTimeZone": "TimeZone",
    "Timestamp.valueOf": "Timestamp",
    "Transform.getPipeline": "Pipeline",
    "Transform.getPipelineMeta": "Pipeline",
    "UUID.fromString": "UUID",
    "UUID.randomUUID": "UUID",
    "Workflow.getParentWorkflow": "Workflow",
    "Workflow.getWorkflowMeta": "Workflow",
}
