RACES = ()
