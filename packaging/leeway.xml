<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-leeway">
    <comment>Leeway exploration</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="leeway"/>
    <glob pattern="*.leeway"/>
  </mime-type>
</mime-info>
