import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("server", "0004_options_and_notes"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="code",
            field=models.TextField(default=""),
        ),
        migrations.CreateModel(
            name="Draft",
            fields=[
                (
                    "id",
                    models.AutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("bot", models.TextField(db_index=True)),
                ("key", models.TextField(unique=True)),
                ("edits", models.IntegerField()),
                ("saved", models.DateTimeField()),
                ("lines", models.IntegerField()),
                ("text", models.TextField()),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
    ]
