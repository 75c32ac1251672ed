from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("server", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="ratingpoint",
            name="variant",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="state",
            name="final_run",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="token",
            name="revoked",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="upload",
            name="is_dropped",
            field=models.BooleanField(default=False),
        ),
        # The table keeps its name, so these two change no database.
        migrations.AlterModelTable(name="state", table="server_state"),
        migrations.RenameModel(old_name="State", new_name="ContestStatus"),
    ]
