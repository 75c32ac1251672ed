from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("server", "0003_courses"),
    ]

    operations = [
        migrations.AddField(
            model_name="upload",
            name="note",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="upload",
            name="options",
            field=models.JSONField(default=dict),
        ),
    ]
