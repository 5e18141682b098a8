from django.db import migrations, models

import jobs.models.encrypted


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0032_identities"),
    ]

    operations = [
        migrations.CreateModel(
            name="DigestKey",
            fields=[
                ("digest", models.CharField(max_length=50, primary_key=True, serialize=False)),
                ("key", jobs.models.encrypted.EncryptedBinaryField()),
            ],
        ),
    ]
