from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("jobs", "0024_stored_environment_files")]

    operations = [migrations.RemoveField(model_name="projectsettings", name="environment_file")]
