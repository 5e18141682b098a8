from tests.engine.support import START, action, pipeline, save, save_metadata, transform, workflow


def fields(*names):
    return {"field": [{"name": name, "type": "String"} for name in names]}


def read(name, *columns):
    options = {"separator": ",", "header": True, "fields": fields(*columns)}
    return transform("Read", "CSVInput", filename=f"${{PROJECT_HOME}}/{name}", **options)


def write(name, step="Write", **file):
    file = {"name": f"${{PROJECT_HOME}}/{name}", "extention": "csv", **file}
    return transform(step, "TextFileOutput", file=file, separator=",", header=True, create_parent_folder=True)


def query(sql):
    return transform("Query", "TableInput", connection="dwh", sql=sql, variables_active=True)


def insert(table):
    return transform("Insert", "TableOutput", connection="dwh", table=table, commit=1000)


def script(sql, name="Script"):
    return action(name, "SQL", connection="dwh", sql=sql, useVariableSubstitution=True)


def call(file):
    return action(file, "PIPELINE", filename=f"${{PROJECT_HOME}}/{file}", wait_until_finished=True)


def write_shop(home):
    """in.csv -> dwh:orders -> out/totals_<date>.csv, run by all.hwf."""
    save_metadata(home, "rdbms", "dwh", rdbms={"SQLITE": {"databaseName": f"{home}/dwh.db"}})
    (home / "in.csv").write_text("id,Größe\n1,5\n2,6\n3,7\n")
    save(home, "load.hpl", pipeline(read("in.csv", "id", "Größe"), insert("orders")))
    report = query("SELECT sum(Größe) AS total FROM orders WHERE id <> 'hunter2-in-sql'")
    save(home, "report.hpl", pipeline(report, write("out/totals", add_date=True)))
    create = script("CREATE TABLE IF NOT EXISTS orders (id TEXT, Größe TEXT)")
    save(home, "all.hwf", workflow(START, create, call("load.hpl"), call("report.hpl")))
