from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("server", "0002_restores_and_variants"),
    ]

    operations = [
        migrations.AddField(
            model_name="account",
            name="bot",
            field=models.TextField(db_index=True, default=""),
        ),
        migrations.AddField(
            model_name="account",
            name="extension",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="account",
            name="invite",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="account",
            name="is_assistant",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="account",
            name="is_erased",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="account",
            name="person",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="conteststatus",
            name="announcement",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="upload",
            name="bot",
            field=models.TextField(db_index=True, default=""),
        ),
        migrations.AddField(
            model_name="upload",
            name="marks",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="upload",
            name="marks_for",
            field=models.TextField(default=""),
        ),
        migrations.RunSQL("UPDATE server_account SET bot = name WHERE NOT is_organiser"),
        migrations.RunSQL(
            "UPDATE server_upload SET bot = (SELECT name FROM server_account WHERE id = account_id)"
        ),
    ]
