from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("jobs", "0011_worker_secrets_of_the_only_project")]

    operations = [
        migrations.RemoveField(model_name="projectsettings", name="environment_file"),
        migrations.DeleteModel(name="Membership"),
    ]
