from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("jobs", "0029_grants_of_stored_users")]

    operations = [migrations.DeleteModel(name="Membership")]
