from marginlab.plugins import configure

c = get_config()  # noqa: F821
configure(c)

c.CourseDirectory.course_id = "marginlab"

c.Languages.hand_out = ["en"]  # ["zh"] is Chinese, and ["zh", "en"] hands out both

# c.Exchange.root = "/srv/nbgrader/exchange"  # on a hub

# c.LatePolicy.timezone = "Asia/Shanghai"  # how times are shown, and read where they name no zone
# c.LatePolicy.grace_minutes = 15
# c.LatePolicy.per_day = 0.1  # the share of the earned marks that each started day costs
# c.LatePolicy.cap = 0.5

# What full marks in each assignment add to the total of `marginlab export`:
# c.Term.weights = {"ps1-margins": 20, "ps2-scan": 20, "ps3-experiments": 20, "ps4-smo": 40}

# c.Written.self_check = True  # written answers carry no marks; feedback shows the model answer

# c.Limits.exercise_seconds = 20
