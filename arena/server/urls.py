"""Every route, and who may use it. A handler then sees to it that a thing is the asker's own."""

from arena.server import guards
from arena.server.guards import Route
from arena.server.handlers import accounts, api, general, organiser, participant, runs

ROUTES = [
    Route("/api/v1/join", "anyone", post=api.join),
    Route("/api/v1/tokens", "anyone", post=api.new_token),
    Route("/api/v1/tokens/current", "member", delete=api.revoke_token),
    Route("/api/v1/submissions", "participant", post=api.submit),
    Route("/api/v1/submissions/<int:number>", "member", api.submission),
    Route("/api/v1/status", "anyone", api.status, reads_session=False),
    Route("/api/v1/leaderboard", "anyone", runs.leaderboard),
    Route("/api/v1/games", "anyone", runs.games),
    Route("/api/v1/games/<int:number>", "anyone", runs.game),
    Route("/data/board", "anyone", runs.board, reads_session=False),
    Route("/data/history", "anyone", runs.history, reads_session=False),
    Route("/data/replays/<int:number>", "anyone", runs.replay),
    Route("/", "anyone", runs.ladder_page),
    Route("/final", "anyone", runs.final_page),
    Route("/practice/<int:number>", "participant", runs.practice_page),
    Route("/output", "participant", runs.output_page),
    Route("/queue", "anyone", general.queue),
    Route("/rules", "anyone", general.rules),
    Route("/starters/<slug:language>.zip", "anyone", general.starter),
    Route("/static/<str:name>", "anyone", general.static, reads_session=False),
    Route("/join", "anyone", accounts.join_page, accounts.join),
    Route("/sign-in", "anyone", accounts.sign_in_page, accounts.sign_in),
    Route("/sign-out", "member", post=accounts.sign_out),
    Route("/enter/<str:key>", "anyone", accounts.enter),
    Route("/reset/<str:key>", "anyone", accounts.reset_page, accounts.reset),
    Route("/account", "member", accounts.own_page),
    Route("/account/password", "member", post=accounts.change_password),
    Route("/account/tokens", "member", post=accounts.new_token),
    Route("/account/tokens/<int:number>/revoke", "member", post=accounts.revoke_token),
    Route("/mine", "participant", participant.own_page),
    Route("/uploads", "participant", post=participant.upload),
    Route("/uploads/<int:number>", "participant", participant.upload_page),
    Route("/uploads/<int:number>/file", "participant", participant.download),
    Route("/uploads/<int:number>/switch", "participant", post=participant.switch),
    Route("/uploads/<int:number>/delete", "participant", post=participant.delete),
    Route("/practice", "participant", post=participant.practice),
    Route("/organiser", "organiser", organiser.own_page),
    Route("/organiser/play", "organiser", post=organiser.pause_or_resume),
    Route("/organiser/invitation", "organiser", post=organiser.change_invitation),
    Route("/organiser/final", "organiser", post=organiser.act_on_final),
    Route("/organiser/participants/<int:number>", "organiser", post=organiser.change_participant),
    Route("/organiser/participants/<int:number>/link", "organiser", organiser.reset_link),
    Route("/organiser/uploads/<int:number>/drop", "organiser", post=organiser.drop_upload),
    Route("/organiser/jobs/<int:number>/drop", "organiser", post=organiser.drop_job),
    Route("/organiser/files", "organiser", post=organiser.ask_for_file),
    Route("/organiser/files/<int:number>", "organiser", organiser.file_page),
    Route("/organiser/files/<int:number>/download", "organiser", organiser.download),
]

urlpatterns = [route.pattern() for route in ROUTES]
handler400, handler404, handler500 = guards.bad_request, guards.not_found, guards.failure
