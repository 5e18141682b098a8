"""The options of each database's JDBC drivers that we honour, or can do without."""

from engine.connectors.databases.jdbc_options import KnownOptions

POSTGRESQL = KnownOptions(
    honoured="""
        ApplicationName channelBinding connectTimeout currentSchema gssEncMode kerberosServerName options
        prepareThreshold readOnly=true|false readOnlyMode=transaction|always|ignore requireAuth ssl sslcert
        sslfactory=|*.NonValidatingFactory|*.LibPQFactory|*.DefaultJavaSSLFactory sslkey sslmode sslNegotiation
        sslpassword sslrootcert stringtype=|unspecified|varchar
        targetServerType=any|primary|master|secondary|slave|preferPrimary|preferSecondary|preferSlave
    """,
    harmless="""
        adaptiveFetch* allowEncodingChanges assumeMinServerVersion autosave binaryTransfer* cancelSignalTimeout
        cleanupSavepoints convertBooleanToNumeric databaseMetadata* disableColumnSanitiser escapeSyntaxCallMode
        groupStartupParameters gsslib gssResponseTimeout gssUseDefaultCreds hideUnprivilegedObjects hostRecheckSeconds
        jaasApplicationName jaasLogin loadBalanceHosts loggerFile loggerLevel logServerErrorDetail
        logUnclosedConnections maxResultBuffer maxSendBufferSize pemKeyAlgorithm preferQueryMode preparedStatementCache*
        protocolVersion queryTimeout quoteReturningIdentifiers receiveBufferSize replication=false scramMaxIterations
        sendBufferSize sslfactoryarg sslResponseTimeout sspiServiceClass unknownLength useSpnego xmlFactoryFactory
    """
    # Of Redshift's driver.
    """
        BlockingRowsMode compression DisableIsValidQuery DSILogLevel enableFetchRingBuffer fetchRingBufferSize
        FilterLevel LogLevel LogPath OpenSourceSubProtocolOverride reWriteBatchedInsertsSize TCPKeepAliveMinutes
    """
    # Common in URLs, though the driver of Hop passes over them.
    """
        allowMultiQueries application_name client_encoding compatible connect_timeout encrypt pgbouncer requireSSL
        schema searchpath timezone trustServerCertificate useJDBCCompliantTimezoneShift useLegacyDatetimeCode
        useTimezone verifyServerCertificate
    """,
)

MYSQL = KnownOptions(
    honoured="""
        allowLoadLocalInfile allowLocalInfile allowMultiQueries connectionCollation=utf8* connectionTimeZone
        connectTimeout createDatabaseIfNotExist disableSslHostnameVerification failOverReadOnly
        forceConnectionTimeZoneToSession initSql jdbcCompliantTruncation localSocket preserveInstants
        readOnly=true|false requireSSL serverRSAPublicKeyFile serverSslCert serverTimezone sessionVariables
        sslMode=DISABLED|PREFERRED|REQUIRED|VERIFY_CA|VERIFY_IDENTITY|disable|trust|verify-ca|verify-full|true|false|prefer|require
        timezone tinyInt1isBit transactionIsolation=*READ?UNCOMMITTED|*READ?COMMITTED|*REPEATABLE?READ|*SERIALIZABLE
        trustServerCertificate useAffectedRows useSSL verifyServerCertificate yearIsDateType
        zeroDateTimeBehavior=CONVERT_TO_NULL|convertToNull|EXCEPTION|ROUND
    """,
    harmless="""
        *StorePassword *StoreType allow*DownConnections allowLoadLocalInfileInPath allowNanAndInf allowUrlInLocalInfile
        alwaysSendSetIsolation autoClosePStmtStreams autocommit autoDeserialize=false autoGenerateTestcaseScript
        autoReconnectForPools autoSlowLog blobsAreStrings=false blobSendChunkSize cache* callableStmtCacheSize
        characterSetResults clobberStreamingResults clobCharacterEncoding compensateOnDuplicateKeyUpdateCounts
        connectionAttributes continueBatchOnError databaseTerm defaultAuthenticationPlugin detectCustomCollations
        disableMariaDbDriver disablePipeline disconnectOnExpiredPasswords dnsSrv=false
        dontCheckOnDuplicateKeyUpdateInSQL dontTrackOpenResources dumpQueriesOnException elideSetAutoCommits
        emptyStringsConvertToZero emulateLocators emulateUnsupportedPstmts enabledSsl* enabledTLSProtocols
        enableEscapeProcessing enablePacketDebug enableQueryTimeouts explainSlowQueries fallbackToSystem*
        functionsNeverReturnBlobs=false gatherPerfMetrics generateSimpleParameterMetadata getProceduresReturnsFunctions
        ha.* holdResultsOpenOverStatementClose ignoreNonTxTables include* initialTimeout interactiveClient
        largeRowSizeThreshold loadBalance* locatorFetchBufferSize log logger logSlowQueries logXaCommands
        maintainTimeStats maxAllowedPacket maxByteArrayAsHex maxIdleTime maxPoolSize maxQuerySizeToLog maxReconnects
        maxRows=-1|0 metadataCacheSize minPoolSize netTimeoutForStreamingResults noAccessToProcedureBodies
        noDatetimeStringSync null*MeansCurrent nullNamePatternMatchesAll openTelemetry packetDebugBufferSize
        padCharsWithSpace=false paranoid passwordCharacterEncoding pedantic permitMysqlScheme permitRedirect
        pinGlobalTxToPhysicalConnection pool poolName poolValidMinDelay populateInsertRowWithDefaultValues
        processEscapeCodesForPrepStmts profilerEventHandler profileSQL queriesBeforeRetrySource
        queryTimeoutKillsConnection readFromSourceWhenNoReplicas readOnlyPropagatesToServer reconnectAtTxEnd
        registerJmxPool relaxAutoCommit reportMetricsIntervalMillis resultSetSizeThreshold retriesAllDown
        returnMultiValuesGeneratedIds rollbackOnPooledClose scrollTolerantForwardOnly secondsBeforeRetry*
        selfDestructOnPing* sendFractionalSeconds*=true slowQueryThreshold* strictUpdates tcp* tlsCiphersuites
        tlsVersions traceProtocol trackSessionState transactionReplay* transformedBitIsBoolean
        treatMysqlDatetimeAsTimestamp treatUtilDateAsTimestamp useBatchMultiSend* useBulkStmts* useCatalogTerm
        useColumnNamesInFindColumn useConfigs useHostsInPrivileges useInformationSchema useLocal*State useMysqlMetadata
        useNanosForElapsedTime useOldAliasMetadataBehavior useOnlyServerErrorMessages usePipelineAuth useReadAheadInput
        useResetConnection useStreamLengthsInPrepStmts useUnbufferedInput useUsageAdvisor uuidAsString xdevapi.*
    """
    # Common in URLs, though the drivers of Hop pass over them.
    """
        autoReconnectForConnectionPools currentSchema encrypt noTimezoneConversionForTimeType ssl ssl-mode
        stringtype useDynamicCharsetInfo useFastDateParsing useFastIntParsing useGmtMillisForDatetimes
        useJDBCCompliantTimezoneShift useLegacyDatetimeCode useOldUTF8Behavior useSSPSCompatibleTimezoneShift
        useTimezone
    """,
)

SQLITE_PRAGMAS = """
    busy_timeout page_size encoding application_id user_version cache_size case_sensitive_like defer_foreign_keys
    foreign_keys journal_mode journal_size_limit legacy_alter_table locking_mode max_page_count mmap_size
    recursive_triggers reverse_unordered_selects secure_delete synchronous temp_store wal_autocheckpoint
"""
# SQLite itself reads these from a file's URI.
SQLITE_URI_PARAMETERS = "immutable nolock vfs"
SQLITE = KnownOptions(
    honoured=f"""
        {SQLITE_PRAGMAS} {SQLITE_URI_PARAMETERS} mode=ro|rw|rwc|memory open_mode query_only readOnly=true|false
    """,
    harmless="""
        cache count_changes default_cache_size empty_result_callback enable_load_extension full_column_names=false
        fullsync incremental_vacuum jdbc.explicit_readonly jdbc.get_generated_keys legacy_file_format limit_*
        read_uncommitted shared_cache short_column_names=true temp_store_directory transaction_mode
    """,
)

# The others are DuckDB's own settings, and it refuses by name one that it does not know.
DUCKDB = KnownOptions(honoured="duckdb.read_only=true|false readOnly=true|false", harmless="jdbc_*")

# Of Microsoft's driver and of jTDS.
SQL_SERVER = KnownOptions(
    honoured="""
        applicationIntent=ReadOnly|ReadWrite applicationName appName database databaseName domain domainName
        datetimeParameterType=datetime|datetime2 encrypt=true|false|yes|no|mandatory|optional|strict
        failoverPartner hostNameInCertificate instance instanceName language lockTimeout loginTimeout port portNumber
        queryTimeout sendStringParametersAsUnicode=true|false serverCertificate serverName socketTimeout
        ssl=off|request|require|authenticate trustServerCertificate
    """,
    harmless="""
        authentication=NotSpecified|SqlPassword authenticationScheme autoCommit batchSize buffer* bulkCopy* cache*
        calcBigDecimalPrecision cancelQueryTimeout columnEncryptionSetting=Disabled concatNullYieldsNull=ON
        connectRetry* delayLoadingLobs disableStatementPooling enablePrepareOnFirstPreparedStatementCall
        fips=false integratedSecurity=false iPAddressPreference jaasConfigurationName lastUpdateCount lobBuffer logFile
        macAddress maxResultBuffer maxStatements multiSubnetFailover namedPipe=false packetSize prepareMethod prepareSQL
        processId progName quotedIdentifier=ON readOnly=false realm replication=false responseBuffering retryConn
        retryExec selectMethod sendTemporalDataTypesAsStringForBulkCopy sendTimeAsDatetime serverNameAsACE=false
        serverPreparedStatementDiscardThreshold serverSpn serverType=1 socketKeepAlive sslProtocol
        statementPoolingCacheSize tds=7.0|8.0 TransparentNetworkIPResolution trustStorePassword trustStoreType
        useBulkCopyForBatchInsert useCursors useDefault* useFmtOnly useJCIFS useKerberos=false useLOBs useNTLMv2
        workstationID wsid xaEmulation xopenStates
    """,
)

ORACLE = KnownOptions(
    honoured="""
        internal_logon=sysdba|sysoper|sysasm|sysbackup|sysdg|syskm|normal oracle.jdbc.DRCPConnectionClass
        oracle.jdbc.editionName oracle.jdbc.proxyClientName oracle.net.ssl_server_cert_dn oracle.net.ssl_server_dn_match
        oracle.net.tns_admin ssl_server_cert_dn ssl_server_dn_match TNS_ADMIN v$session.machine v$session.osuser
        v$session.program v$session.terminal
    """,
    harmless="""
        autoCommit connect_timeout defaultBatchValue defaultExecuteBatch expire_time failover includeSynonyms
        javax.net.ssl.*StorePassword javax.net.ssl.*StoreType load_balance oracle.jdbc.autoCommitSpecCompliant
        oracle.jdbc.default*Prefetch* oracle.jdbc.diagnostic.* oracle.jdbc.fanEnabled oracle.jdbc.J2EE13Compliant
        oracle.jdbc.implicitStatementCacheSize oracle.jdbc.includeSynonyms oracle.jdbc.loginTimeout
        oracle.jdbc.mapDateToTimestamp=true oracle.jdbc.max* oracle.jdbc.ReadTimeout oracle.jdbc.remarksReporting
        oracle.jdbc.TcpNoDelay oracle.jdbc.timezoneAsRegion oracle.jdbc.useFetchSizeWithLongColumn oracle.jdbc.useNio
        oracle.net.*_TIMEOUT oracle.net.*_types_client oracle.net.crypto_checksum_client oracle.net.disableOob
        oracle.net.encryption_client oracle.net.keepAlive oracle.net.networkCompression* oracle.net.ssl_version
        oracle.net.TCP_KEEP* processEscapes readOnly=false recv_buf_size remarksReporting restrictGetTables retry_count
        retry_delay sdu send_buf_size SetBigStringTryClob transport_connect_timeout useFetchSizeWithLongColumn
        v$session.process
    """,
)
